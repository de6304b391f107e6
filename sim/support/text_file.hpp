// Reads small text files as people save them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lockstep {

inline constexpr std::size_t kMaxFileBytes = std::size_t{256} << 20;

/// UTF-8 with no byte-order mark, from UTF-8 or UTF-16. `origin` names the text in errors.
std::string decode_text(std::string bytes, std::string_view origin);

/// A whole file of at most 256 MiB, decoded.
std::string read_text_file(const std::string& path);

}  // namespace lockstep
