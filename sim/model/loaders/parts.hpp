// The types of a Strategy's optional fields.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "sim/model/scenario/scenario.hpp"
#include "sim/model/scenario/spelling.hpp"

namespace lockstep::inline model {

/// How a pass repeats as its last source grows.
struct Period {
  /// Adding this many rows gives every rank more whole optimizer steps and changes nothing else.
  Count rows = 1;

  /// The number of readers that rows or batches are split over round-robin, or 0 for other loaders.
  /// If it is not 0, counts depend only on the rows in the last source and the total before it.
  Count readers = 0;

  /// The short batches may still fall at different positions within an optimizer step.
  bool tail_moves = false;
};

/// What a loader is told when it resumes.
enum class Resumes {
  by_batch_count,  ///< The batches to skip.
  by_keys,         ///< The rows that are left of each source, as PassStart::remainder.
  by_offset,       ///< The rows that are done, as PassStart::offset.
};

}  // namespace lockstep::inline model
