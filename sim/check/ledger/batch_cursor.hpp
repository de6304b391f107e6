#pragma once

#include <cstdint>
#include <vector>

#include "sim/base/budget.hpp"
#include "sim/model/layout/batch_pattern.hpp"
#include "sim/model/scenario/types.hpp"

namespace lockstep::check {

/// How a stream is cut into batches. It knows positions in the stream, not rows of the data.
struct StreamPlan {
  Count positions = 0;
  BatchPattern pattern;
  Count batches = 0;      ///< The batches that the rank takes under its batch limit.
  std::uint64_t key = 0;  ///< Seeds the row costs, the filter and the shuffle buffer.
  BatchSizes listed;      ///< If it is not empty, these are the batches, and not `pattern`.
};

/// What all the streams of a pass share.
struct BatchRules {
  Count batch_size = 0;
  Count drop_under = 0;
  Count shuffle_buffer = 0;
  bool depends_on_data = false;
  double keep_rate = 1;
  Count cost_limit = 0;
  Count least_cost = 1;
  Count most_cost = 1;
  Budget* budget = nullptr;

  /// Whether the batches can only be found by stepping through them one at a time.
  bool needs_replay() const { return depends_on_data || shuffle_buffer > 1; }
};

/// Goes through the batches of one stream. The same plan always gives the same batches.
class BatchCursor {
 public:
  static constexpr Count kNoBatch = -1;

  /// Positions [from, to) make a batch of `rows` rows, which is fewer if a filter dropped some.
  struct Piece {
    Count from = 0;
    Count to = 0;
    Count rows = kNoBatch;
  };

  BatchCursor() = default;

  /// Both must outlive the cursor.
  BatchCursor(const BatchRules& rules, const StreamPlan& plan) : rules_(&rules), plan_(&plan) {}

  /// Advances by one batch and returns its size, or kNoBatch at the end.
  Count next() {
    if (alike_left_ == 0 || rules_->shuffle_buffer > 1) return next_unlike();
    --alike_left_;
    position_ += alike_rows_;
    return alike_rows_;
  }

  void skip(Count batches);

  /// If no batch is left, advances past the rows that a filter dropped at the stream's end.
  void pass_filtered_end();

  /// The read position. Everything before it is delivered, except what the shuffle buffer holds.
  Count position() const { return position_; }

  /// The ranges of positions that were delivered, ascending.
  std::vector<Piece> delivered() const;

 private:
  Count next_unlike();
  bool begin_run();
  Piece read();
  Piece read_by_data();

  const BatchRules* rules_ = nullptr;
  const StreamPlan* plan_ = nullptr;
  Count position_ = 0;
  Count alike_rows_ = 0;
  Count alike_left_ = 0;
  Count runs_begun_ = 0;
  bool ended_ = false;
  std::vector<Piece> buffer_;
};

}  // namespace lockstep::check
