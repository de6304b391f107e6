#include "sim/model/datasets/thrift.hpp"

#include "sim/base/error.hpp"

namespace lockstep::inline model {
namespace {

constexpr int kMaxDepth = 64;

ThriftReader::Type low_type(unsigned bits) { return static_cast<ThriftReader::Type>(bits & 15); }

}  // namespace

void ThriftReader::damaged(std::string_view cause) {
  bad_input("the Parquet footer is damaged: {}", cause);
}

void ThriftReader::refill() {
  unread_ = bytes_.window(next_, static_cast<std::size_t>(end_ - next_));
  if (unread_.empty()) damaged("it ends in the middle of a value");
  next_ += static_cast<Count>(unread_.size());
}

inline std::uint8_t ThriftReader::byte() {
  if (unread_.empty()) refill();
  const char first = unread_.front();
  unread_.remove_prefix(1);
  return static_cast<std::uint8_t>(first);
}

inline std::uint64_t ThriftReader::varint() {
  std::uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    const std::uint64_t part = byte();
    if (shift == 63 && part > 1) damaged("a number is longer than 64 bits");
    value |= (part & 0x7F) << shift;
    if (part < 0x80) return value;
  }
}

Count ThriftReader::integer() {
  const std::uint64_t zigzag = varint();
  return static_cast<Count>(zigzag >> 1) ^ -static_cast<Count>(zigzag & 1);
}

bool ThriftReader::next_field(Field& field) {
  const unsigned header = byte();
  field.type = low_type(header);
  if (field.type == Type::stop) return false;
  field.id = header >> 4 != 0 ? field.id + (header >> 4) : static_cast<std::int16_t>(integer());
  return true;
}

ThriftReader::List ThriftReader::list() {
  const unsigned header = byte();
  return {header >> 4 == 15 ? varint() : header >> 4, low_type(header)};
}

void ThriftReader::skip_bytes(std::uint64_t count) {
  if (count <= unread_.size()) return unread_.remove_prefix(count);
  count -= unread_.size();
  if (count > static_cast<std::uint64_t>(end_ - next_)) damaged("a value runs past its end");
  next_ += static_cast<Count>(count);
  unread_ = {};
}

void ThriftReader::skip(Type type, int depth) {
  if (depth > kMaxDepth) damaged("it is nested deeper than the limit of 64");
  switch (type) {
    case Type::bool_true:
    case Type::bool_false: return;
    case Type::byte: return skip_bytes(1);
    case Type::f64: return skip_bytes(8);
    case Type::uuid: return skip_bytes(16);
    case Type::binary: return skip_bytes(varint());
    case Type::i16:
    case Type::i32:
    case Type::i64: varint(); return;
    case Type::list:
    case Type::set:
      for (List items = list(); items.length > 0; --items.length) skip_element(items.type, depth);
      return;
    case Type::map: {
      std::uint64_t pairs = varint();
      for (const unsigned types = pairs > 0 ? byte() : 0; pairs > 0; --pairs) {
        skip_element(low_type(types >> 4), depth);
        skip_element(low_type(types), depth);
      }
      return;
    }
    case Type::record:
      for (Field field; next_field(field);) {
        // Most fields are numbers, and a call for each would be most of the cost.
        if (field.type == Type::i32 || field.type == Type::i64) {
          varint();
        } else {
          skip(field.type, depth + 1);
        }
      }
      return;
    default: damaged("a value is of no known type");
  }
}

/// A boolean field lives in its header, but a boolean element takes a byte.
void ThriftReader::skip_element(Type type, int depth) {
  skip(type == Type::bool_true || type == Type::bool_false ? Type::byte : type, depth + 1);
}

}  // namespace lockstep::inline model
