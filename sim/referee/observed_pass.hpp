// The verdict on one pass of a real loader, by the checker's own rules.
#pragma once

#include "sim/check/checker.hpp"
#include "sim/referee/observation.hpp"

namespace lockstep::referee {

/// How much of a loader must be seen to judge it.
struct ObservationScope {
  Count world_size = 1;
  std::optional<Count> batches;  ///< Of each rank, if the trainer stops it anyway.
  std::optional<Count> rows;
};

/// Throws an InputError for a key that describes a loader, since the real one speaks for itself.
ObservationScope observation_scope(const Scenario& scenario);

struct JudgedPass {
  Job job;  ///< Strategy `explicit`, with the batches that were seen.
  check::CheckResult result;
};

/// `earlier` is what the same epoch had read before this pass resumed it, if it did.
JudgedPass judge_pass(Scenario scenario, const ObservedPass& pass, RowIds ids,
                      const ObservedPass& earlier, const Policy& policy);

inline bool has_finished(const ObservedPass& pass) {
  return pass.empty() || pass.back().ending == Ending::finished;
}

}  // namespace lockstep::referee
