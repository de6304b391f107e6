#pragma once

#include "sim/explore/advise/advise.hpp"
#include "sim/explore/advise/trial.hpp"

namespace lockstep::explore {

/// Returns the sizes of the last source, up to one period ahead, at which some remainder is at its
/// smallest or largest. When rows are split round-robin, counts are monotonic between two such
/// sizes, so a job that fails at any size fails at one of these.
std::vector<Count> edge_sizes(const Job& job);

/// `job` must be safe at its current size. The default budgets only grow with the rows, so a job
/// that is safe for a whole period stays safe.
Growth growth_of(Job job, Trial& trial);

/// Lowers `fails_at` to the first size that fails, if that is near enough to reach.
void find_first_failure(Job job, Trial& trial, Growth& growth);

}  // namespace lockstep::explore
