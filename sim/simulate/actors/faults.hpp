// Injected faults that a correct job survives. By default each run enables a random subset.
#pragma once

#include "sim/base/choices.hpp"
#include "sim/model/scenario/scenario.hpp"
#include "sim/simulate/engine/time.hpp"

namespace lockstep::simulate {

class Faults {
 public:
  Faults(const Scenario& scenario, Choices& choices);

  EnumSet<Fault> kinds() const { return kinds_; }

  /// Returns the time that a rank or worker loses to a stall, which is usually 0.
  Tick stall() { return kinds_.contains(Fault::stall) ? delay(Fault::stall, 50) : 0; }

  /// Returns the time that a collective takes after its last rank arrives.
  Tick slow_link() { return kinds_.contains(Fault::slow_link) ? delay(Fault::slow_link, 10) : 0; }

  /// Returns the time that a retryable request loses to a transient refusal.
  Tick refusal() { return kinds_.contains(Fault::throttle) ? delay(Fault::throttle, 10) : 0; }

  /// The optimizer step, up to `last`, after which a rank is killed; 0 for none.
  Count kill_step(Count after, Count last);

  void note_kill() { ++counts_[static_cast<std::size_t>(Fault::kill)]; }

  /// Resets the delay allowance after a collective, since no rank is behind any longer.
  void ranks_met() { slack_ = timeout_ / 4; }

  Count count(Fault kind) const { return counts_[static_cast<std::size_t>(kind)]; }

 private:
  Tick delay(Fault kind, Count odds);

  Choices& choices_;
  EnumSet<Fault> kinds_;
  Tick timeout_;

  /// All delays between two collectives come out of this, so that they never cause a timeout.
  Tick slack_ = 0;
  std::array<Count, kNames<Fault>.size()> counts_{};
};

}  // namespace lockstep::simulate
