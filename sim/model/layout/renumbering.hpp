// Some loaders give every rank a part of every source, so their layout has ranks times sources
// runs. How often rows are read does not depend on their numbers, though. Such a loader may
// therefore number the rows in the order in which its workers meet them, which makes a few runs.
#pragma once

#include <functional>
#include <vector>

#include "sim/model/layout/run.hpp"

namespace lockstep::inline model {

struct Renumbering {
  /// The new numbers fall into parts, one for each worker as a rule. This is where each part ends.
  std::vector<Count> ends;

  /// Within a part, real rows rise from each index to the one that is `width` further on.
  Count width = 1;

  std::function<Count(Count part, Count index)> real_row;

  Count start_of(Count part) const { return part == 0 ? 0 : ends[part - 1]; }

  /// Returns the lowest real row among these. Any stride must be a multiple of `width`.
  Count lowest_real_row(const Run& rows) const;
};

}  // namespace lockstep::inline model
