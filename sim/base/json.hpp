#pragma once

#include <string>
#include <string_view>

#include "sim/base/value.hpp"

namespace lockstep::inline base {

/// Strict JSON: a repeated key is an error. Errors begin "origin:line:", counting from
/// `first_line`.
Value parse_json(std::string_view text, std::string_view origin, Count first_line = 1);

/// One object on its first line, and another on the next.
bool is_json_lines(std::string_view text);

/// Text as a JSON string, quotes included. Broken UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

}  // namespace lockstep::inline base
