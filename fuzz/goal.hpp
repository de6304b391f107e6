// What follows from a FuzzGoal: where cases are drawn, who judges them, and how a failure is
// repeated.
#pragma once

#include "fuzz/campaign.hpp"

namespace lockstep::fuzz {

/// Throws an InputError for fixed keys that cannot go with the hunt.
Space space_of(const FuzzGoal& goal);

std::unique_ptr<Oracle> oracle_of(const FuzzGoal& goal, const std::atomic<bool>* stop);

/// The oracle's violations, without those that are waived.
Violations judge(const FuzzGoal& goal, Oracle& oracle, const Scenario& scenario);

Failure describe_failure(const FuzzGoal& goal, const Violation& violation,
                         const Scenario& scenario);

}  // namespace lockstep::fuzz
