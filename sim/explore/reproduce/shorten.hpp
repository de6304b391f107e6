#pragma once

#include "sim/explore/reproduce/loop.hpp"

namespace lockstep::explore {

/// The loop without its long, uneventful stretches. The steps at which ranks end or crash keep
/// their order, and their places within an optimizer step. So does `max_steps`, if it falls in the
/// first epoch; if not, it is removed.
Loop shortened(Loop loop);

/// The loop with no batch so large that it would be slow. Those that were too small still are.
Loop with_small_batches(Loop loop);

}  // namespace lockstep::explore
