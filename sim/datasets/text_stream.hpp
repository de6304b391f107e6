#pragma once

#include <string>

#include "sim/datasets/byte_stream.hpp"

namespace lockstep {

/// Text with no byte-order mark, in which each ASCII character is one byte. Of UTF-16 only those
/// are kept as they are, since no other character can begin or end a row.
class TextStream final : public ByteStream {
 public:
  explicit TextStream(ByteStream& source);

 private:
  std::string_view next_piece() override;

  ByteStream& source_;
  bool is_utf16_ = false;
  bool is_big_endian_ = false;
  bool mid_character_ = false;
  char first_half_ = 0;
  std::string narrowed_;
};

}  // namespace lockstep
