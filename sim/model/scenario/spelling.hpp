#pragma once

#include <optional>
#include <string_view>

#include "sim/model/scenario/scenario.hpp"

namespace lockstep::inline model {

/// Tells a library's users how to apply a fix that advice offers. The first match is used.
struct Spelling {
  Key key;

  /// Code goes in backticks, and a test runs it. The text may use the new {value}; {stage}, as in
  /// Lightning's limit_val_batches; and the fixed job's {batch_size}, {num_workers}, {grad_accum},
  /// {min_batch_size}, {least_batch} (what the model and the threshold need) and {drop_last}, or
  /// {DropLast} in Python's spelling. The text for Key::strategy must give every setting that the
  /// verdict depends on.
  std::string_view words;

  std::string_view value;  ///< The new value that this applies to, or empty for any.
  std::optional<Mode> mode;
};

}  // namespace lockstep::inline model
