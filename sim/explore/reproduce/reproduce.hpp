// Reduces a job to a loop that is small enough to run on a laptop and has the same outcome.
#pragma once

#include "sim/base/progress.hpp"
#include "sim/explore/reproduce/small_job.hpp"

namespace lockstep::explore {

struct Reproduction {
  SmallJob small;
  Outcome outcome = Outcome::completed;
  bool shortened = false;
  Judgement judgement;  ///< The judgement of the original job.
};

/// Throws an InputError if the outcome needs more than a loop can show, such as a restart.
Reproduction reproduce(const Job& job, const Policy& policy = {}, const Progress& progress = {});

}  // namespace lockstep::explore
