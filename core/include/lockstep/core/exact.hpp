// The exact planner gives every rank equally many batches. It never pads, and it drops rows only
// where no plan can avoid it.
#pragma once

#include <array>
#include <lockstep/core/shape.hpp>

namespace lockstep {

/// Rows are assigned in order of batch index, then rank. A checkpoint is therefore one number,
/// `rows_after(steps)`, and a job of any shape resumes by planning the rows that are left.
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

  /// `needs_rows` is the smallest batch that the model can train on. The batch count is rounded up
  /// to a multiple of `grad_accum` (at most 2^31) where the rows allow.
  ExactPlanner(Count rows, const JobShape& shape, Count needs_rows = 1, Count grad_accum = 1);

  /// The number of batches on each rank. Only in `predict` may a rank's last batch be empty.
  Count steps() const { return steps_; }

  Batch batch(Count step, Count rank) const;

  /// The rows that all ranks together have read after `steps` batches each.
  Count rows_after(Count steps) const;

  /// All non-empty batches, by batch index and then rank: full ones, then two sizes one row apart.
  const std::array<Phase, 3>& phases() const& { return phases_; }
  std::array<Phase, 3> phases() const&& { return phases_; }

 private:
  Batch locate(Count step, Count rank) const;

  Count world_size_;
  Count steps_ = 0;
  std::array<Phase, 3> phases_{};
};

}  // namespace lockstep
