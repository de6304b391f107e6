#include "sim/model/datasets/parquet.hpp"

#include <optional>

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"
#include "sim/model/datasets/thrift.hpp"

namespace lockstep::inline model {
namespace {

using Type = ThriftReader::Type;

constexpr std::string_view kMagic = "PAR1";
constexpr std::string_view kEncryptedMagic = "PARE";
constexpr Count kHeadBytes = 4;
constexpr Count kTailBytes = 8;  // The footer's length, then the magic.

// Field numbers in parquet.thrift.
constexpr Count kFileRowGroups = 4;
constexpr Count kRowGroupRows = 3;

/// Reads one field of a struct, and skips the others.
template <class Read>
auto required_field(ThriftReader& reader, Count id, Type type, std::string_view if_absent,
                    Read read) {
  std::optional<decltype(read(reader))> value;
  for (ThriftReader::Field field; reader.next_field(field);) {
    if (field.id == id && field.type == type) {
      value = read(reader);
    } else {
      reader.skip(field.type);
    }
  }
  if (!value) ThriftReader::damaged(if_absent);
  return *value;
}

FileRows sum_row_groups(ThriftReader& reader) {
  Count total = 0;
  bool begins_empty = false;
  const ThriftReader::List groups = reader.list();
  for (std::uint64_t index = 0; index < groups.length; ++index) {
    if (groups.type != Type::record) ThriftReader::damaged("its row groups are not structs");
    const Count rows =
        required_field(reader, kRowGroupRows, Type::i64, "a row group has no row count",
                       [](ThriftReader& group) { return group.integer(); });
    if (rows < 0) ThriftReader::damaged("a row group has a negative row count");
    if (rows > kMaxCount - total) ThriftReader::damaged("its rows are over the limit of 2^63 - 1");
    total += rows;
    begins_empty |= total == 0;
  }
  return {total, begins_empty};
}

Count little_endian(std::string_view bytes) {
  Count value = 0;
  for (std::size_t at = bytes.size(); at > 0; --at) {
    value = value << 8 | static_cast<unsigned char>(bytes[at - 1]);
  }
  return value;
}

}  // namespace

bool starts_like_parquet(Bytes& file) {
  const std::string_view head = file.window(0, kHeadBytes);
  return head == kMagic || head == kEncryptedMagic;
}

bool ends_like_parquet(Bytes& file) {
  return file.size() >= kTailBytes && file.window(file.size() - kHeadBytes, kHeadBytes) == kMagic;
}

FileRows parquet_rows(Bytes& file) {
  if (file.size() == 0) bad_input("the file is empty; even Parquet with no rows has a footer");
  if (!starts_like_parquet(file)) {
    bad_input("not a Parquet file: it does not begin with PAR1");
  }
  const Count footer_end = file.size() - kTailBytes;
  const std::string_view tail = footer_end >= kHeadBytes ? file.window(footer_end, kTailBytes) : "";
  if (tail.ends_with(kEncryptedMagic)) {
    bad_input("the footer is encrypted, so the rows cannot be counted; give them with --manifest");
  }
  if (!tail.ends_with(kMagic)) {
    bad_input("the Parquet file is truncated or still being written: it does not end with PAR1");
  }
  const Count footer_start = footer_end - little_endian(tail.substr(0, 4));
  if (footer_start < kHeadBytes) ThriftReader::damaged("it claims to be longer than the file");
  ThriftReader reader(file, footer_start, footer_end);
  return required_field(reader, kFileRowGroups, Type::list, "it has no list of row groups",
                        sum_row_groups);
}

}  // namespace lockstep::inline model
