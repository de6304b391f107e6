// How much of a ring the work budget lets us play.
#pragma once

#include <optional>

#include "sim/ring/protocol.hpp"

namespace lockstep::ring {

struct Extent {
  RingMoves moves = RingMoves::tiles;
  Count calls = 1;
  Count first_pass = 0;
  Count orders = 1;  ///< That there is room for.
  Count budget = 0;  ///< For each order, in rounds and transfers.
};

/// The fullest extent that fits, if any does.
std::optional<Extent> choose_extent(const RingProtocol& protocol, Count budget);

/// The first pass to look at when repeats are skipped. All before it are full on every rank, so
/// they differ from it only by their offset.
Count first_distinct_pass(const RingProtocol& protocol);

/// Where a pass begins in the buffer.
inline Count pass_start(const Ring& ring, Count pass) {
  return ring.partition(0).chunk(0, pass).start;
}

}  // namespace lockstep::ring
