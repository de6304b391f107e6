#pragma once

#include <string_view>

#include "sim/base/value.hpp"

namespace lockstep::inline base {

/// Errors begin "origin:line:".
Value parse_toml(std::string_view text, std::string_view origin);

}  // namespace lockstep::inline base
