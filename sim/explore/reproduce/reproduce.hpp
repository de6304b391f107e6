// A loop that is small enough to run on a laptop, and that ends as the job does.
#pragma once

#include "sim/base/progress.hpp"
#include "sim/explore/reproduce/loop.hpp"

namespace lockstep::explore {

struct Reproduction {
  Loop loop;
  Outcome outcome = Outcome::completed;
  bool shortened = false;
  Judgement judgement;  ///< Of the job itself.
};

/// Throws an InputError if the outcome comes of something that a loop cannot show, such as a read
/// session or a restart.
Reproduction reproduce(const Job& job, const Policy& policy = {}, const Progress& progress = {});

}  // namespace lockstep::explore
