// Simulates a ring's protocol in one event order. In each round a rank signals that its chunk is
// ready, waits for its neighbour's signal, and fetches that neighbour's chunk tile by tile.
#pragma once

#include "sim/ring/extent.hpp"
#include "sim/ring/order.hpp"

namespace lockstep::ring {

/// Adds to `judgement` the errors that this order shows. Throws OverBudget.
RingRun run_ring(const RingProtocol& protocol, const Extent& extent, Order& order,
                 Judgement& judgement);

}  // namespace lockstep::ring
