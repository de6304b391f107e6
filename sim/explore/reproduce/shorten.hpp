#pragma once

#include "sim/explore/reproduce/small_job.hpp"

namespace lockstep::explore {

/// Removes the loop's long, uneventful stretches. The batches at which ranks end or crash keep
/// their order and their position in an optimizer step. So does `max_steps` if it falls in the
/// first epoch; otherwise it is removed.
SmallJob shortened(SmallJob small);

/// Caps the batch sizes so that the loop runs fast. A batch that was too small stays too small.
SmallJob with_small_batches(SmallJob small);

}  // namespace lockstep::explore
