#include "sim/model/datasets/braces.hpp"

#include <algorithm>
#include <optional>

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/base/value.hpp"

namespace lockstep::inline model {
namespace {

constexpr std::ptrdiff_t kMaxBraces = 32;

struct Range {
  Count first = 0;
  Count step = 1;
  Count length = 0;
  std::size_t width = 0;
};

/// A pattern split at its first brace group, which is either a range or a list of choices.
struct Group {
  std::string_view before;
  std::string_view after;
  std::optional<Range> range;
  std::vector<std::string_view> choices;
};

/// A number that overflows becomes kMaxCount, so that its range fails the limit on sources.
std::optional<Count> range_end(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789") != text.npos) return {};
  const Value number = parse_number(text);
  return number.as_whole() != nullptr ? *number.as_whole() : kMaxCount;
}

std::optional<Range> parse_range(std::string_view text) {
  const auto parts = split(text, '.');
  const bool has_step = parts.size() == 5 && parts[3].empty();
  if ((parts.size() != 3 && !has_step) || !parts[1].empty()) return {};
  const auto first = range_end(parts[0]);
  const auto last = range_end(parts[2]);
  const auto step = has_step ? range_end(parts[4]) : 1;
  if (!first || !last || !step || *step == 0) return {};
  const auto is_padded = [](std::string_view end) { return end.size() > 1 && end[0] == '0'; };
  const bool padded = is_padded(parts[0]) || is_padded(parts[2]);
  return Range{.first = *first,
               .step = *first <= *last ? *step : -*step,
               .length = saturating_add(std::abs(*last - *first) / *step, 1),
               .width = padded ? std::max(parts[0].size(), parts[2].size()) : 0};
}

std::size_t closing_brace(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return at;
  }
  return text.npos;
}

std::optional<Group> first_group(std::string_view text) {
  for (std::size_t open = text.find('{'); open != text.npos; open = text.find('{', open + 1)) {
    const std::size_t close = closing_brace(text, open);
    if (close == text.npos) continue;
    const std::string_view inside = text.substr(open + 1, close - open - 1);
    Group group{text.substr(0, open), text.substr(close + 1), parse_range(inside),
                split_list(inside)};
    if (group.range || group.choices.size() > 1) return group;
  }
  return {};
}

Count count_names(std::string_view pattern) {
  const auto group = first_group(pattern);
  if (!group) return 1;
  if (group->range) return saturating_mul(group->range->length, count_names(group->after));
  Count names = 0;
  for (const auto choice : group->choices) names = saturating_add(names, count_names(choice));
  return saturating_mul(names, count_names(group->after));
}

using Visit = std::function<void(const std::string&)>;

void expand(const std::string& start, std::string_view pattern, const Visit& visit) {
  const auto group = first_group(pattern);
  if (!group) return visit(start + std::string(pattern));
  const std::string stem = start + std::string(group->before);
  const Visit finish = [&](const std::string& name) { expand(name, group->after, visit); };
  if (const auto& range = group->range) {
    for (Count i = 0; i < range->length; ++i) {
      finish(fmt::format("{}{:0{}}", stem, range->first + i * range->step, range->width));
    }
  } else {
    for (const auto choice : group->choices) expand(stem, choice, finish);
  }
}

}  // namespace

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{' || text[at] == '[') ++depth;
    if ((text[at] == '}' || text[at] == ']') && depth > 0) --depth;
    if (text[at] == ',' && depth == 0) {
      parts.push_back(text.substr(start, at - start));
      start = at + 1;
    }
  }
  parts.push_back(text.substr(start));
  return parts;
}

void expand_braces(std::string_view pattern, const Visit& visit) {
  if (std::ranges::count(pattern, '{') > kMaxBraces) {
    bad_input("{} has more braces than the limit of {}", in_quotes(pattern), kMaxBraces);
  }
  if (count_names(pattern) > static_cast<Count>(kMaxListLength)) {
    bad_input("{} is over the limit of 10^7 (10000000) sources", in_quotes(pattern));
  }
  expand("", pattern, visit);
}

}  // namespace lockstep::inline model
