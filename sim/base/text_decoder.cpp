#include "sim/base/text_decoder.hpp"

#include <cerrno>
#include <cstdint>
#include <utility>

#include "sim/base/error.hpp"

namespace lockstep::inline base {

TextDecoder::~TextDecoder() {
  if (utf16_ != nullptr) iconv_close(utf16_);
}

std::string_view TextDecoder::decode(std::string_view piece) {
  if (!std::exchange(has_begun_, true)) {
    if (piece.starts_with("\xEF\xBB\xBF")) {
      piece.remove_prefix(3);
    } else if (piece.starts_with("\xFF\xFE") || piece.starts_with("\xFE\xFF")) {
      iconv_t opened = iconv_open("UTF-8", "UTF-16");
      if (reinterpret_cast<std::intptr_t>(opened) == -1)
        bad_input("this system cannot read UTF-16; save the file as UTF-8");
      utf16_ = opened;
    }
  }
  const std::string_view text = utf16_ != nullptr ? convert(piece) : piece;
  if (text.find('\0') != text.npos)
    bad_input("it holds zero bytes: it is damaged, not text, or UTF-16 with no byte-order mark");
  return text;
}

std::string_view TextDecoder::convert(std::string_view piece) {
  undecoded_ += piece;
  text_.resize(undecoded_.size() / 2 * 3);
  char* in = undecoded_.data();
  char* out = text_.data();
  std::size_t in_left = undecoded_.size();
  std::size_t out_left = text_.size();
  iconv(utf16_, &in, &in_left, &out, &out_left);
  if (in_left > 0 && (errno != EINVAL || piece.empty()))
    bad_input("it is truncated or damaged: a UTF-16 character is broken");
  undecoded_.erase(0, undecoded_.size() - in_left);
  return {text_.data(), out};
}

}  // namespace lockstep::inline base
