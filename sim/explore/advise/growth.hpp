#pragma once

#include "sim/explore/advise/advise.hpp"
#include "sim/explore/advise/trial.hpp"

namespace lockstep::explore {

/// The sizes of the last source, within a period from today's, at which some remainder is at one
/// end of its range. Where rows are dealt in turn, counts only rise or fall between two of them, so
/// a job that fails at any size fails at one of these.
std::vector<Count> edge_sizes(const Job& job);

/// For a job that is safe today. The default budgets only grow with the rows, so one that is safe
/// for a whole period stays safe.
Growth growth_of(Job job, Trial& trial);

/// Lowers `fails_at` to the first size that fails, if that is near enough to reach.
void find_first_failure(Job job, Trial& trial, Growth& growth);

}  // namespace lockstep::explore
