// The types that the optional parts of a Strategy are made of.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "sim/model/scenario/scenario.hpp"

namespace lockstep::inline model {

/// How a pass repeats as its last source grows.
struct Period {
  /// With so many more rows every rank takes whole optimizer steps more, and all else is the same.
  Count rows = 1;

  /// Rows or batches are dealt in turn to so many readers, so that counts depend only on the rows
  /// in the last source and before it. 0 for any other loader.
  Count readers = 0;

  /// The short batches may still come at other places in an optimizer step.
  bool tail_moves = false;
};

/// How users of a library make a change that advice offers. The first that fits is taken.
struct Spelling {
  Key key;

  /// It may hold the new {value}; {stage}, as in Lightning's limit_val_batches; and the changed
  /// job's {batch_size}, {grad_accum}, {min_batch_size}, {least_batch} (what the model and the
  /// threshold need) and {drop_last}, or {DropLast} as Python has it. Words for Key::strategy must
  /// give every setting that the verdict rests on.
  std::string_view words;

  std::string_view value;  ///< Empty for any.
  std::optional<Mode> mode;
};

/// What a loader is told when it resumes.
enum class Resumes {
  by_batch_count,  ///< The batches to skip.
  by_keys,         ///< The rows that are left of each source, as PassStart::remainder.
  by_offset,       ///< The rows that are done, as PassStart::offset.
};

}  // namespace lockstep::inline model
