#include "reports/messages/ring.hpp"

#include "reports/messages/words.hpp"
#include "sim/ring/result.hpp"

namespace lockstep::reports {

std::string round_words(Count round, Count world_size) {
  return round == ring::closing_round(world_size) ? "the closing barrier"
                                                  : "round " + number(round);
}

Assumptions ring_assumptions(const Scenario& scenario) {
  const char* reset = "subtracts the credits that it used";
  if (scenario.signal_reset == SignalReset::zero) reset = "stores zero in its signals";
  if (scenario.signal_reset == SignalReset::none) reset = "leaves its signals as they are";
  return {{"op", scenario.scheme == RingScheme::nccl
                     ? "a sum on one channel, where NCCL uses several; rounding is not modelled"
                     : "a sum; rounding is not modelled"},
          {"memory", "a tile's data is visible before the signal that follows it"},
          {"signals", fmt::format("one a round between neighbours only (pypto waits for all "
                                  "ranks), even for an empty chunk, and a "
                                  "closing barrier, after which each rank {}",
                                  reset)}};
}

}  // namespace lockstep::reports
