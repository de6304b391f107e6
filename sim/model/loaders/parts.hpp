// The types of a Strategy's optional fields.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "sim/model/scenario/scenario.hpp"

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

/// Tells a library's users how to apply a fix that advice offers. The first match is used.
struct Spelling {
  Key key;

  /// The text may use the new {value}; {stage}, as in Lightning's limit_val_batches; and the fixed
  /// job's {batch_size}, {grad_accum}, {min_batch_size}, {least_batch} (what the model and the
  /// threshold need) and {drop_last}, or {DropLast} in Python's spelling. The text for
  /// Key::strategy must give every setting that the verdict depends on.
  std::string_view words;

  std::string_view value;  ///< The new value that this applies to, or empty for any.
  std::optional<Mode> mode;
};

/// What a loader is told when it resumes.
enum class Resumes {
  by_batch_count,  ///< The batches to skip.
  by_keys,         ///< The rows that are left of each source, as PassStart::remainder.
  by_offset,       ///< The rows that are done, as PassStart::offset.
};

}  // namespace lockstep::inline model
