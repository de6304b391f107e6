#pragma once

#include "sim/explore/reproduce/loop.hpp"

namespace lockstep::explore {

/// Removes the loop's long, uneventful stretches. The batches at which ranks end or crash keep
/// their order and their position in an optimizer step. So does `max_steps` if it falls in the
/// first epoch; otherwise it is removed.
Loop shortened(Loop loop);

/// Caps the batch sizes so that the loop runs fast. A batch that was too small stays too small.
Loop with_small_batches(Loop loop);

}  // namespace lockstep::explore
