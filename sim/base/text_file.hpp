// Reads small text files as people save them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lockstep::inline base {

inline constexpr std::size_t kMaxFileBytes = std::size_t{256} << 20;

/// A whole text, through TextDecoder. `origin` names the text in errors.
std::string decode_text(std::string_view bytes, std::string_view origin);

/// A whole file of at most 256 MiB, decoded.
std::string read_text_file(const std::string& path);

}  // namespace lockstep::inline base
