#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lockstep::inline base {

inline constexpr std::size_t kMaxFileBytes = std::size_t{256} << 20;

/// Decodes a whole text with TextDecoder. `origin` names the text in errors.
std::string decode_text(std::string_view bytes, std::string_view origin);

/// Reads and decodes a whole file of at most 256 MiB.
std::string read_text_file(const std::string& path);

}  // namespace lockstep::inline base
