// The exact planner: equal steps with no padding, dropping rows only where no plan can avoid it.
#pragma once

#include <array>
#include <lockstep/core/shape.hpp>

namespace lockstep {

/// Rows are handed out in order of step, then rank. A checkpoint is therefore one number,
/// `rows_after(steps)`, and any shape resumes from it by planning the rows that are left.
class ExactPlanner {
 public:
  /// `count` consecutive batches of `size` rows.
  struct Phase {
    Count size = 0;
    Count count = 0;
  };

  /// Rows [offset, offset + size).
  struct Batch {
    Count offset = 0;
    Count size = 0;
  };

  /// `needs_rows` is the smallest batch that the model can train on. The steps are rounded up to a
  /// multiple of `grad_accum` (at most 2^31) where the rows allow.
  ExactPlanner(Count rows, const JobShape& shape, Count needs_rows = 1, Count grad_accum = 1);

  /// Batches on each rank. Only in `predict` may a rank's last one be empty.
  Count steps() const { return steps_; }

  Batch batch(Count step, Count rank) const;

  /// The rows that all ranks together have read after so many steps.
  Count rows_after(Count steps) const;

  /// Every batch that has rows, in order of step, then rank: full ones, then two sizes one apart.
  const std::array<Phase, 3>& phases() const& { return phases_; }
  std::array<Phase, 3> phases() const&& { return phases_; }

 private:
  Batch locate(Count step, Count rank) const;

  Count world_size_;
  Count steps_ = 0;
  std::array<Phase, 3> phases_{};
};

}  // namespace lockstep
