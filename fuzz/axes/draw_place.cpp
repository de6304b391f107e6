#include "fuzz/axes/draw_place.hpp"

#include <algorithm>

namespace lockstep::fuzz {

Count draw_index(const explore::Axis& axis, Choices& draw) {
  const Count last = axis.size() - 1;
  if (!draw.one_in(4)) return draw.up_to(last);
  const Count from_end = draw.up_to(std::min<Count>(last, 2));
  return draw.one_in(2) ? last - from_end : from_end;
}

std::size_t longest_axis(const explore::Grid& grid) {
  return std::ranges::max_element(grid.axes(), {}, &explore::Axis::size) - grid.axes().begin();
}

explore::Place draw_place(const explore::Grid& grid, Choices& draw) {
  const std::size_t longest = longest_axis(grid);
  explore::Place place;
  Count unit = 1;
  for (const explore::Axis& axis : grid.axes()) {
    const bool is_longest = place.size() == longest;
    const Count value = axis.whole(place.emplace_back(draw_index(axis, draw))).value_or(0);
    if (!is_longest && value > 1 && !draw.one_in(3)) unit = saturating_mul(unit, value);
  }
  const explore::Axis& axis = grid.axes()[longest];
  if (!axis.is_range() || draw.one_in(3)) return place;
  const Count multiple = *axis.whole(place[longest]) / unit * unit;
  place[longest] = axis.index_of(Value(multiple + draw.between(-1, 2))).value_or(place[longest]);
  return place;
}

}  // namespace lockstep::fuzz
