#include "sim/model/scenario/row_counts.hpp"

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

bool looks_like_one_number(std::string_view list) {
  const std::vector<std::string_view> parts = split(list, ',');
  const auto is_group = [](std::string_view part) { return part.size() == 3 && is_digits(part); };
  return parts.size() > 1 && parts.size() <= 5 && is_digits(parts[0]) && parts[0].size() <= 3 &&
         parts[0][0] != '0' && std::all_of(parts.begin() + 1, parts.end(), is_group);
}

}  // namespace lockstep::inline model
