// Runs a job again for each rare event that it could react to.
#pragma once

#include <functional>

#include "sim/referee/judge/rare_events.hpp"
#include "sim/referee/stage.hpp"

namespace lockstep::referee {

/// Plays the quiet attempt again, with these changes.
using Replay = std::function<Attempt(AttemptPlan)>;

/// A run that had no event, and no error.
struct QuietRun {
  const Played& played;
  Readers readers;
  Replay replay;
  Count restart = 0;
};

/// Events that are placed, or drawn, strike `last`: the last restart, if the job has any. `took` is
/// the time of the uninterrupted run.
void try_rare_events(const QuietRun& uninterrupted, const QuietRun& last, Clock::duration took,
                     ScriptResult& result);

}  // namespace lockstep::referee
