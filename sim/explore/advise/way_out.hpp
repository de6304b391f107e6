// What does give an answer for a job that is too long to simulate.
#pragma once

#include "sim/explore/judge_with.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::explore {

struct WayOut {
  Runner runner;
  Scenario scenario;
};

/// `check` on the same job if that decides it, and else `simulate` on a shorter one.
WayOut way_out(const Job& job, const Policy& policy);

}  // namespace lockstep::explore
