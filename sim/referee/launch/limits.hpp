// What can end a run from outside, or keep it from beginning.
#pragma once

#include <atomic>
#include <chrono>
#include <string>

#include "sim/base/progress.hpp"
#include "sim/model/findings/judgement.hpp"
#include "sim/referee/launch/machine.hpp"

namespace lockstep::referee {

using Clock = std::chrono::steady_clock;

inline Clock::duration in_seconds(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

enum class Cutoff { none, timeout, memory, interrupt, lost_server };

struct RunLimits {
  /// Also reports progress.
  Cutoff cutoff(Count steps = 0) const {
    if (progress) progress(steps, 0);
    if (interrupted != nullptr && *interrupted) return Cutoff::interrupt;
    if (Clock::now() > deadline) return Cutoff::timeout;
    return memory_is_short() ? Cutoff::memory : Cutoff::none;
  }

  Clock::time_point deadline;
  const std::atomic<bool>* interrupted = nullptr;
  Progress progress;  ///< Gets the optimizer steps so far.
};

/// Thrown where no rank can be started, though the job may have no fault.
struct NotStarted : std::exception {
  explicit NotStarted(Cutoff by, std::string printed = "")
      : cutoff(by), output(std::move(printed)) {}
  NotStarted(UnknownReason kind, std::string words, std::string printed = "")
      : reason(kind), why(std::move(words)), output(std::move(printed)) {}

  Cutoff cutoff = Cutoff::none;
  UnknownReason reason = UnknownReason::unfinished;
  std::string why;
  std::string output;
};

}  // namespace lockstep::referee
