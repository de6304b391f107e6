// How a job's pass repeats as its last source grows, by its loader and its loop together.
#pragma once

#include "sim/model/loaders/job.hpp"

namespace lockstep::inline model {

/// Where it does not repeat, `rows` is still enough sizes to reach every remainder once.
struct RowPeriod : Period {
  bool repeats = false;
};

RowPeriod row_period(const Job& job);

}  // namespace lockstep::inline model
