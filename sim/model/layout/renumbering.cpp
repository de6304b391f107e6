#include "sim/model/layout/renumbering.hpp"

#include "sim/base/arithmetic.hpp"

namespace lockstep::inline model {

Count Renumbering::lowest_real_row(const Run& rows) const {
  Count lowest = kMaxCount;
  for (Count index = 0; index < rows.count;) {
    const Count part = std::ranges::upper_bound(ends, rows.row(index)) - ends.begin();
    const Count end = rows.rows_below(ends[part]);
    for (Count each = index; each < end && each - index < width; ++each)
      lowest = std::min(lowest, real_row(part, rows.row(each) - start_of(part)));
    index = end;
  }
  return lowest;
}

}  // namespace lockstep::inline model
