// Judges a scenario by whichever of check, simulate and ring a caller names.
#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "sim/check/checker.hpp"
#include "sim/ring/ring.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::explore {

/// Judges a scenario as the command `runner` does. `seeds` applies only to `simulate`.
Judgement judge_with(Runner runner, const Scenario& scenario, const Policy& policy,
                     std::optional<Count> seeds = {});

template <class Subject, class Result>
struct Judged {
  const Subject& subject;
  const Result& result;
};
using CheckedJob = Judged<Job, check::CheckResult>;
using SimulatedJob = Judged<Job, simulate::SimulationResult>;
using CheckedRing = Judged<ring::Ring, ring::RingResult>;

/// Gets the whole result of a case, which lives only during the call.
using ResultUser = std::function<void(std::variant<CheckedJob, SimulatedJob, CheckedRing>)>;

/// A gate or a campaign keeps only the judgement of each case, and a figure needs the whole result.
/// So a command hands its report a Replay, which works that out again for a case that is drawn.
using Replay = std::function<void(const ResultUser&)>;

/// The scenario must outlive the replay. One that is not valid gives no result.
Replay replay_with(Runner runner, const Scenario& scenario, const Policy& policy,
                   std::optional<Count> seeds = {});

}  // namespace lockstep::explore
