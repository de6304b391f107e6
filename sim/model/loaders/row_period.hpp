// How a job's pass repeats as its last source grows, given both its loader and its training loop.
#pragma once

#include "sim/model/loaders/job.hpp"

namespace lockstep::inline model {

/// If `repeats` is false, `rows` consecutive sizes still reach every remainder once.
struct RowPeriod : Period {
  bool repeats = false;
};

RowPeriod row_period(const Job& job);

}  // namespace lockstep::inline model
