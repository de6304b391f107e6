// Starts the script once, and watches it until nothing more can happen.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <vector>

#include "sim/base/progress.hpp"
#include "sim/referee/launch/launcher.hpp"
#include "sim/referee/record/watch.hpp"

namespace lockstep::referee {

using Clock = std::chrono::steady_clock;

enum class Cutoff { none, timeout, memory, interrupt, lost_server };

/// What can end a run from outside.
struct RunLimits {
  Clock::time_point deadline;
  const std::atomic<bool>* interrupted = nullptr;
  Progress progress;  ///< Gets the optimizer steps so far.

  /// Also reports progress.
  Cutoff cutoff(Count steps) const;
};

struct Attempt {
  Start start;
  Watch watch;
  Cutoff cutoff = Cutoff::none;  ///< If there was one, the ranks have written their stacks.
};

/// If the script `may_spawn` its own ranks, the others start only once rank 0 looks for them. The
/// attempt ends early when `is_enough`. No rank is left running.
Attempt run_attempt(Launcher& launcher, const Start& start, const RunLimits& limits, bool may_spawn,
                    const std::function<bool(const Watch&)>& is_enough = {});

}  // namespace lockstep::referee
