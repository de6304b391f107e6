// The shell's shorthand for many names, which WebDataset has made the usual way to name shards.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inline model {

/// The parts between the commas that are outside braces and brackets.
std::vector<std::string_view> split_list(std::string_view text);

/// Visits each name that `{000..146}`, `{0..8..2}` and `{a,b}` stand for. Other braces are literal.
/// More names than the limit on sources are an InputError, before any is visited.
void expand_braces(std::string_view pattern, const std::function<void(const std::string&)>& visit);

}  // namespace lockstep::inline model
