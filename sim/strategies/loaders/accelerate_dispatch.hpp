// accelerate's dispatch_batches. Rank 0 joins W batches of its own loader, and every rank takes an
// equal slice. Rows that do not divide are lost, except in the last step, which is padded from the
// first.
#pragma once

#include "sim/strategies/strategy.hpp"

namespace lockstep::strategies {

void lay_out_dispatch(const Pass& pass, LayoutSink& sink);

/// For workers that split the shards.
std::optional<Envelope> dispatch_envelope(const Pass& pass);

}  // namespace lockstep::strategies
