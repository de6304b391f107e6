// A FuzzGoal decides which cases are generated, which oracle judges them, and how to replay one.
#pragma once

#include "fuzz/campaign.hpp"

namespace lockstep::fuzz {

/// Fixed keys that conflict with the fuzz goal throw an InputError.
Space space_of(const FuzzGoal& goal);

std::unique_ptr<Oracle> oracle_of(const FuzzGoal& goal, const std::atomic<bool>* stop);

/// The result omits the violations that the goal waives.
Violations judge(const FuzzGoal& goal, Oracle& oracle, const Scenario& scenario);

Failure describe_failure(const FuzzGoal& goal, const Violation& violation,
                         const Scenario& scenario);

}  // namespace lockstep::fuzz
