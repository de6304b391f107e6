// How a job's pass repeats as its last source grows.
#pragma once

#include "sim/strategies/job.hpp"

namespace lockstep {

struct RowPeriod {
  /// With so many more rows every rank takes whole optimizer steps more, and all else is the same.
  /// Where the pass never repeats, this is one such step for every worker.
  Count rows = 1;
  bool repeats = false;

  /// Rows or batches are dealt in turn to so many readers, so that counts depend only on the rows
  /// in the last source and before it. 0 for any other loader.
  Count readers = 0;
};

RowPeriod row_period(const Job& job);

}  // namespace lockstep
