// Splits a sweep into blocks of consecutive points for an executor.
#pragma once

#include "sim/base/executor.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::explore {

struct SweepBlockResult {
  Tally tally;

  // These are filled only if `lists_points` is set.
  std::vector<Point> points;
  std::vector<std::string> reasons;  ///< One for each invalid point.
};

/// The BlockWork::task of a sweep. Its workers give a SweepBlockResult.
struct SweepBlocks {
  Grid grid;
  Method method;
  bool lists_points = false;
  Count first_point = 0;  ///< The earlier points were judged before an interrupt.

  Count points_in_block() const;
  BlockWorker worker() const;
};

}  // namespace lockstep::explore
