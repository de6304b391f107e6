// Shell brace expansion, which is how WebDataset users name their shards.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inline model {

/// Splits the text at the commas that are outside braces and brackets.
std::vector<std::string_view> split_list(std::string_view text);

/// Visits each name that `{000..146}`, `{0..8..2}` or `{a,b}` expands to. Other braces are literal.
/// Throws an InputError before any visit if the names exceed the limit on sources.
void expand_braces(std::string_view pattern, const std::function<void(const std::string&)>& visit);

}  // namespace lockstep::inline model
