// Mishaps that a correct job survives. Each run switches only some kinds on, so that runs differ.
#pragma once

#include "sim/base/choices.hpp"
#include "sim/model/scenario/scenario.hpp"
#include "sim/simulate/engine/time.hpp"

namespace lockstep::simulate {

class Faults {
 public:
  Faults(const Scenario& scenario, Choices& choices);

  EnumSet<Fault> kinds() const { return kinds_; }

  /// Time that a rank or worker loses, which is mostly none.
  Tick stall() { return kinds_.contains(Fault::stall) ? delay(Fault::stall, 50) : 0; }

  /// Time that a collective takes once all its ranks are there.
  Tick slow_link() { return kinds_.contains(Fault::slow_link) ? delay(Fault::slow_link, 10) : 0; }

  /// Time that a request with a retry in hand loses to a passing refusal.
  Tick refusal() { return kinds_.contains(Fault::throttle) ? delay(Fault::throttle, 10) : 0; }

  /// The optimizer step, up to `last`, after which a rank is killed; 0 for none.
  Count kill_step(Count after, Count last);

  void note_kill() { ++counts_[static_cast<std::size_t>(Fault::kill)]; }

  /// The ranks have met, so none is behind any longer.
  void ranks_met() { slack_ = timeout_ / 4; }

  Count count(Fault kind) const { return counts_[static_cast<std::size_t>(kind)]; }

 private:
  Tick delay(Fault kind, Count odds);

  Choices& choices_;
  EnumSet<Fault> kinds_;
  Tick timeout_;

  /// All delays between two meetings come out of this, so that together they time nobody out.
  Tick slack_ = 0;
  std::array<Count, kNames<Fault>.size()> counts_{};
};

}  // namespace lockstep::simulate
