// accelerate's dispatch_batches: rank 0 joins W batches of its loader, and each rank takes an equal
// slice. Leftover rows are lost, except in the last dispatch, which is padded from the first.
#pragma once

#include "sim/model/loaders/strategy.hpp"

namespace lockstep::inline model::strategies {

void lay_out_dispatch(const Pass& pass, LayoutSink& sink);

/// Gives the shuffle bounds when rank 0's workers split the shards.
std::optional<ShuffleBounds> dispatch_bounds(const Pass& pass);

}  // namespace lockstep::inline model::strategies
