#pragma once

#include <algorithm>

#include "sim/base/arithmetic.hpp"

namespace lockstep::inline model {

/// The batches of one stream: `short_batches` times `full_before_short` full ones and a short one,
/// and then the rest of the full ones. Most streams have at most one short batch, their last.
struct BatchPattern {
  Count full_batches = 0;
  Count short_batches = 0;
  Count short_rows = 0;
  Count full_before_short = 0;

  Count batches() const { return full_batches + short_batches; }
  Count rows(Count batch_size) const {
    return full_batches * batch_size + short_batches * short_rows;
  }
  bool ends_short() const {
    return short_batches > 0 && full_batches == short_batches * full_before_short;
  }

  /// The pattern of the first `count` batches.
  BatchPattern first(Count count) const {
    if (count >= batches()) return *this;
    const Count shorts =
        short_batches == 0 ? 0 : std::min(short_batches, count / (full_before_short + 1));
    return {count - shorts, shorts, short_rows, full_before_short};
  }

  /// The index of the first short batch from `index` on, or kMaxCount.
  Count next_short(Count index) const {
    const Count before = first(index).short_batches;
    return before < short_batches ? before * (full_before_short + 1) + full_before_short
                                  : kMaxCount;
  }
};

}  // namespace lockstep::inline model
