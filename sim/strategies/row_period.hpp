// How a job's pass repeats as its last source grows, by its loader and its loop together.
#pragma once

#include "sim/strategies/job.hpp"

namespace lockstep {

/// For a loader with no period, `rows` is one optimizer step of every worker.
struct RowPeriod : Period {
  bool repeats = false;
};

RowPeriod row_period(const Job& job);

}  // namespace lockstep
