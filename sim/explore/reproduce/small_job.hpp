// A job reduced to what decides how its loop ends: the batches of a few of its ranks.
#pragma once

#include <optional>
#include "sim/model/findings/judgement.hpp"
#include "sim/model/loaders/job.hpp"
#include "sim/model/loops/trace.hpp"

namespace lockstep::explore {

struct SmallJob {
  /// Strategy `explicit`, with only the keys of the model and the loop. `batches_by_epoch` may
  /// list fewer epochs than there are; the last then repeats.
  Scenario scenario;

  std::vector<Count> ranks;    ///< Each kept rank's number in the original job.
  std::vector<Count> stalled;  ///< Ranks of this loop whose loader never answers.
  std::string loader_error;
};

/// Keeps every rank of a small job. Of a large one it keeps those with the fewest and the most
/// batches, and the first to crash or stall. Throws an InputError past the budget.
SmallJob small_job_of(const Job& job, const Policy& policy);

/// Returns nothing if too many epochs would have to be listed.
std::optional<Job> as_job(const SmallJob& small);

/// Gives a rank of such a job its Trace, with markers for epochs and batches.
Trace trace_of(const Job& job, Count rank);

/// Simulates the loop. The outcome is unknown if the budget runs out.
Outcome outcome_of(const SmallJob& small, Count budget);

/// Returns the first batch (from 1) that is too small for the model, or kMaxCount.
Count first_crash(const Scenario& scenario, std::span<const BatchRun> batches);

Count steps_in(std::span<const BatchRun> batches);

}  // namespace lockstep::explore
