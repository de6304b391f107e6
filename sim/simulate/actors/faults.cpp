#include "sim/simulate/actors/faults.hpp"

namespace lockstep::simulate {

Faults::Faults(const Scenario& scenario, Choices& choices)
    : choices_(choices), timeout_(ticks_in(scenario.timeout_s)) {
  ranks_met();
  if (!scenario.faults) return;
  for (const Fault kind : scenario.fault_kinds) kinds_.insert(kind);
  if (!kinds_.empty()) return;
  constexpr Count kKinds = kNames<Fault>.size();
  const Count subset = choices.between(1, (1 << kKinds) - 1);
  for (Count kind = 0; kind < kKinds; ++kind) {
    if ((subset >> kind & 1) != 0) kinds_.insert(static_cast<Fault>(kind));
  }
}

Tick Faults::delay(Fault kind, Count odds) {
  constexpr Tick kLongest = 20 * kTicksPerSecond;
  if (slack_ == 0 || !choices_.one_in(odds)) return 0;
  const Tick ticks = choices_.between(1, std::min(slack_, kLongest));
  slack_ -= ticks;
  ++counts_[static_cast<std::size_t>(kind)];
  return ticks;
}

Count Faults::kill_step(Count after, Count last) {
  constexpr Count kMostKills = 2;
  if (!kinds_.contains(Fault::kill) || count(Fault::kill) == kMostKills || after >= last) return 0;
  return choices_.between(after + 1, last);
}

}  // namespace lockstep::simulate
