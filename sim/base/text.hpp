#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inline base {

std::string_view trimmed(std::string_view text);

std::string lowercase(std::string_view text);
bool is_digits(std::string_view text);

std::string without_digits(std::string_view text);

/// Empty text has one empty part.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string replaced(std::string_view text, std::string_view old, std::string_view with);

/// The word in quotes, if a shell would need them.
std::string shell_word(std::string_view word);

/// Makes user text safe to print: control characters and broken UTF-8 become \xNN.
std::string printable(std::string_view text);

/// Quotes printable(text) for an error message, and truncates it if it is long.
std::string in_quotes(std::string_view text);

}  // namespace lockstep::inline base
