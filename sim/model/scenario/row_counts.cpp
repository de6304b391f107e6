#include "sim/model/scenario/row_counts.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace lockstep::inline model {

Value parse_row_count(std::string_view text) {
  if (text.size() == 3 && text[0] == '0' && is_digits(text)) {
    bad_input(
        "rows: {} looks like a group of thousands, but a comma begins the next source. Write one "
        "number as 1000000, 1_000_000 or 1e6",
        in_quotes(text));
  }
  std::string plain(text);
  if (std::ranges::all_of(split(text, '_'), is_digits)) std::erase(plain, '_');
  Value number = parse_number(plain);
  const double* decimal = number.as_decimal();
  if (decimal == nullptr || text.find_first_of("eE") == text.npos) return number;
  const bool is_whole = std::trunc(*decimal) == *decimal && std::abs(*decimal) < 0x1p63;
  return is_whole ? Value(static_cast<Count>(*decimal)) : std::move(number);
}

Grouping grouping_of(std::string_view list) {
  const std::vector<std::string_view> parts = split(list, ',');
  const auto is_group = [](std::string_view part) { return part.size() == 3 && is_digits(part); };
  if (parts.size() < 2 || !is_digits(parts[0]) || parts[0].size() > 3 || parts[0][0] == '0' ||
      !std::all_of(parts.begin() + 1, parts.end(), is_group))
    return Grouping::sources;
  if (parts[0].size() < 3) return Grouping::ambiguous;
  return parts.size() <= 5 ? Grouping::likely_sources : Grouping::sources;
}

void refuse_ambiguous_rows(std::string_view list) {
  if (grouping_of(list) != Grouping::ambiguous) return;
  std::string one_number(list);
  std::erase(one_number, ',');
  std::vector<int> sources;
  for (const std::string_view part : split(list, ','))
    sources.push_back(std::stoi(std::string(part)));
  bad_input(
      "--rows {} may be one number or a list. For one source, write --rows {}. For {} sources, "
      "write --rows '[{}]'",
      list, one_number, sources.size(), fmt::join(sources, ","));
}

}  // namespace lockstep::inline model
