#include "sim/datasets/text_stream.hpp"

#include "sim/support/error.hpp"

namespace lockstep {

TextStream::TextStream(ByteStream& source) : source_(source) {
  const std::string_view head = source.peek();
  if (head.starts_with("\xEF\xBB\xBF")) {
    source.drop(3);
  } else if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    is_utf16_ = true;
    is_big_endian_ = head[0] == '\xFE';
    source.drop(2);
  } else if (head.size() >= 2) {
    is_utf16_ = (head[0] == 0) != (head[1] == 0);
    is_big_endian_ = head[0] == 0;
  }
}

std::string_view TextStream::next_piece() {
  if (!is_utf16_) return source_.read();
  narrowed_.clear();
  while (narrowed_.empty() && !source_.peek().empty()) {
    for (const char byte : source_.read()) {
      mid_character_ = !mid_character_;
      if (mid_character_) {
        first_half_ = byte;
      } else {
        const char high = is_big_endian_ ? first_half_ : byte;
        const char low = is_big_endian_ ? byte : first_half_;
        narrowed_ += high == 0 ? low : '?';
      }
    }
  }
  if (narrowed_.empty() && mid_character_) {
    bad_input("the file is truncated: it ends in the middle of a UTF-16 character");
  }
  return narrowed_;
}

}  // namespace lockstep
