// Applies the training loop's declared length and batch limits to a loader's layout.
#pragma once

#include "sim/model/loaders/job.hpp"

namespace lockstep::inline model {

/// Returns the limit in batches. Throws an InputError for a share with no declared length.
Count batches_allowed(const Job& job, const BatchLimit& limit, std::optional<Count> declared_steps);

/// Sets the length that the trainer is told. Returns the lesser of `limit_batches` and `limit`.
/// The result is no more than that length, if the trainer stops there. `done` batches of the epoch
/// came before the layout.
Count trainer_limit(const Job& job, Count rank, Count limit, RankLayout& layout, Count done = 0);

/// What a limit on batches did to some ranks.
struct LimitEffect {
  bool cut = false;     ///< It took batches from some rank.
  bool missed = false;  ///< Some rank ran out before reaching it.

  void operator+=(LimitEffect other) {
    cut |= other.cut;
    missed |= other.missed;
  }
};

/// Stops the rank after `limit` batches. An `endless` stream repeats until then.
LimitEffect apply_limit(const Job& job, Count limit, RankLayout& layout);

inline LimitEffect apply_trainer(const Job& job, Count rank, Count limit, RankLayout& layout) {
  return apply_limit(job, trainer_limit(job, rank, limit, layout), layout);
}

/// The optimizer steps that `max_steps` still allows the rank that has taken the fewest.
class OptimizerStepsLeft {
 public:
  /// The loop must outlive this object.
  explicit OptimizerStepsLeft(const Loop& loop, Count done = 0)
      : loop_(&loop), left_(loop.max_steps == kMaxCount ? kMaxCount : loop.max_steps - done) {}

  bool none() const { return left_ == 0; }

  /// The batches in the remaining optimizer steps, plus those in `more` further ones.
  Count batches(Count more = 0) const {
    return saturating_mul(saturating_add(left_, more), loop_->grad_accum);
  }

  /// Whether `max_steps` acts as a batch limit on this epoch, because no rank starts another.
  bool cut_epoch(Count epoch, Count fewest_steps) const {
    return fewest_steps >= left_ || epoch + 1 == loop_->epochs;
  }

  void take(Count fewest_steps, Count epochs = 1) {
    left_ -= std::min(left_, saturating_mul(fewest_steps, epochs));
  }
  /// The epochs that they take, at `steps` in each.
  Count epochs_of(Count steps) const { return ceil_div(left_, steps); }
  void take_all() { left_ = 0; }
  void lift() { left_ = kMaxCount; }

 private:
  const Loop* loop_;
  Count left_;
};

/// The rows of a stream that count as its pass: an endless one is judged by its first lap.
inline Count judged_rows(const Job& job, const Stream& stream, Count rows) {
  return job.scenario().endless ? std::min(rows, stream.lap) : rows;
}

}  // namespace lockstep::inline model
