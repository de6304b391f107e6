// accelerate's dispatch_batches. Rank 0 joins W batches of its own loader, and every rank takes an
// equal slice. Rows that do not divide are lost, except in the last step, which is padded from the
// first.
#pragma once

#include "sim/model/loaders/strategy.hpp"

namespace lockstep::inline model::strategies {

void lay_out_dispatch(const Pass& pass, LayoutSink& sink);

/// For workers that split the shards.
std::optional<ShuffleBounds> dispatch_bounds(const Pass& pass);

}  // namespace lockstep::inline model::strategies
