#pragma once

#include <string_view>

#include "sim/support/value.hpp"

namespace lockstep {

/// Errors begin "origin:line:".
Value parse_toml(std::string_view text, std::string_view origin);

}  // namespace lockstep
