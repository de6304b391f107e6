#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace lockstep::inline base {

/// Turns the bytes of a file into UTF-8, a piece at a time. A byte-order mark names the encoding,
/// and is dropped. Text without one is UTF-8. Errors leave it to the caller to name the file.
class TextDecoder {
 public:
  TextDecoder() = default;
  TextDecoder(const TextDecoder&) = delete;
  TextDecoder& operator=(const TextDecoder&) = delete;
  ~TextDecoder();

  /// The result is valid until the next call. An empty piece marks the end of the file.
  std::string_view decode(std::string_view piece);

 private:
  std::string_view convert(std::string_view piece);

  bool has_begun_ = false;
  iconv_t utf16_ = nullptr;
  std::string undecoded_;  ///< The start of a character that the next piece completes.
  std::string text_;
};

}  // namespace lockstep::inline base
