#include "sim/support/text_file.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "sim/support/error.hpp"
#include "sim/support/output_guard.hpp"
#include "sim/support/text.hpp"

namespace lockstep {
namespace {

/// Without a byte-order mark, UTF-16 shows itself by the zero half of an ASCII first character.
const char* utf16_encoding(std::string_view bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  return nullptr;
}

std::string from_utf16(std::string& bytes, const char* encoding, std::string_view origin) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    bad_input("{}: this system cannot read {}; save the file as UTF-8", origin, encoding);
  }
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) bad_input("{}: not text: it is neither UTF-8 nor UTF-16", origin);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string decode_text(std::string bytes, std::string_view origin) {
  if (const char* encoding = utf16_encoding(bytes)) bytes = from_utf16(bytes, encoding, origin);
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

std::string read_text_file(const std::string& path) {
  require_not_output(path);
  const std::string name = printable(path);
  const auto close = [](std::FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
  if (!file) bad_input("{}: {}", name, std::strerror(errno));

  const auto check_size = [&](std::uintmax_t size) {
    if (size > kMaxFileBytes) bad_input("{}: the file is over the limit of 256 MiB", name);
  };
  std::string bytes;
  std::error_code is_pipe;
  if (const auto size = std::filesystem::file_size(path, is_pipe); !is_pipe) {
    check_size(size);
    bytes.reserve(size);
  }
  std::array<char, 1 << 16> block;
  while (const std::size_t got = std::fread(block.data(), 1, block.size(), file.get())) {
    check_size(bytes.size() + got);
    bytes.append(block.data(), got);
  }
  if (std::ferror(file.get()) != 0) bad_input("{}: {}", name, std::strerror(errno));
  return decode_text(std::move(bytes), name);
}

}  // namespace lockstep
