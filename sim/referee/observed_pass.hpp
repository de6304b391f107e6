// The verdict on one pass of a real loader, by the checker's own rules.
#pragma once

#include "sim/check/checker.hpp"
#include "sim/referee/observation.hpp"

namespace lockstep::referee {

/// How much of a loader must be seen to judge it.
struct ObservationScope {
  Count world_size = 1;
  std::optional<Count> batches;  ///< Each rank's batches to read, if the trainer has a limit.
  std::optional<Count> rows;
};

/// Throws an InputError for a key that describes a loader, since the real loader is run instead.
ObservationScope observation_scope(const Scenario& scenario);

/// Gives the scenario the strategy `explicit`, with the batches that were seen.
Job explicit_job(Scenario scenario, const ObservedPass& pass);

/// A finding about rows, without the first row, for rows that have no position in the data.
Finding without_position(const Finding& finding);

struct JudgedPass {
  Job job;  ///< Strategy `explicit`, with the batches that were seen.
  check::CheckResult result;
};

/// If this pass resumes an epoch, `earlier` is what that epoch read before the checkpoint.
JudgedPass judge_pass(Scenario scenario, const ObservedPass& pass, RowIds ids,
                      const ObservedPass& earlier, const Policy& policy);

inline bool has_finished(const ObservedPass& pass) {
  return pass.empty() || pass.back().ending == Ending::finished;
}

}  // namespace lockstep::referee
