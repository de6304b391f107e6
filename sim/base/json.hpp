#pragma once

#include <string>
#include <string_view>

#include "sim/base/value.hpp"

namespace lockstep::inline base {

/// Parses JSON, rejecting repeated keys. Errors begin "origin:line:", counted from `first_line`.
Value parse_json(std::string_view text, std::string_view origin, Count first_line = 1);

/// Whether the first line holds one object and the next line begins another.
bool is_json_lines(std::string_view text);

/// Text as a JSON string, quotes included. Broken UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

}  // namespace lockstep::inline base
