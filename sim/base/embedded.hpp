#pragma once

#include <span>
#include <string_view>

namespace lockstep::inline base {

/// A file that cmake/Embed.cmake compiled in.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

}  // namespace lockstep::inline base
