// Enough of Thrift's compact protocol to pick a few fields out of a Parquet footer.
#pragma once

#include <cstdint>
#include <string_view>

#include "sim/model/datasets/bytes.hpp"

namespace lockstep::inline model {

/// Allocates nothing, and takes time in proportion to the bytes, whatever lengths they claim.
class ThriftReader {
 public:
  enum class Type : std::uint8_t {
    stop,
    bool_true,
    bool_false,
    byte,
    i16,
    i32,
    i64,
    f64,
    binary,
    list,
    set,
    map,
    record,
    uuid,
  };

  struct Field {
    Count id = 0;
    Type type = Type::stop;
  };

  struct List {
    std::uint64_t length = 0;
    Type type = Type::stop;
  };

  ThriftReader(Bytes& bytes, Count start, Count end) : bytes_(bytes), next_(start), end_(end) {}

  /// Moves to a struct's next field, which must then be read or skipped. Returns false at the end.
  bool next_field(Field& field);

  List list();
  Count integer();
  void skip(Type type) { skip(type, 0); }

  [[noreturn]] static void damaged(std::string_view cause);

 private:
  [[gnu::cold]] void refill();
  std::uint8_t byte();
  std::uint64_t varint();
  void skip_bytes(std::uint64_t count);
  void skip(Type type, int depth);
  void skip_element(Type type, int depth);

  Bytes& bytes_;
  std::string_view unread_;
  Count next_;  ///< Where `unread_` ends.
  Count end_;
};

}  // namespace lockstep::inline model
