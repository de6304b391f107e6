// Chooses how much of a ring all-reduce the work budget allows to be simulated.
#pragma once

#include <optional>

#include "sim/ring/protocol.hpp"

namespace lockstep::ring {

struct Extent {
  RingMoves moves = RingMoves::tiles;
  Count calls = 1;
  Count first_pass = 0;
  Count orders = 1;  ///< The number of event orders that the budget allows.
  Count budget = 0;  ///< The budget for each order, in rounds and transfers.
};

/// Returns the most detailed extent that fits the budget, if any does.
std::optional<Extent> choose_extent(const RingProtocol& protocol, Count budget);

/// Returns the first pass to simulate when repeats are skipped. Earlier passes are full on every
/// rank, so they differ from it only by their offset.
Count first_distinct_pass(const RingProtocol& protocol);

/// Where a pass begins in the buffer.
inline Count pass_start(const Ring& ring, Count pass) {
  return ring.partition(0).chunk(0, pass).start;
}

}  // namespace lockstep::ring
