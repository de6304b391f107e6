#include "sim/base/text_file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "sim/base/error.hpp"
#include "sim/base/output_guard.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_decoder.hpp"

namespace lockstep::inline base {

std::string decode_text(std::string_view bytes, std::string_view origin) try {
  TextDecoder decoder;
  std::string text(decoder.decode(bytes));
  decoder.decode({});
  return text;
} catch (const InputError& error) {
  bad_input("{}: {}", origin, error.what());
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
  return decode_text(bytes, name);
}

}  // namespace lockstep::inline base
