// What the training loop does to a loader's layout: it is told a length, and may stop early.
#pragma once

#include "sim/check/pass_summary.hpp"
#include "sim/strategies/job.hpp"

namespace lockstep {

/// A share of no declared steps is an InputError.
Count batches_allowed(const Job& job, const BatchLimit& limit, std::optional<Count> declared_steps);

/// Settles the length that the trainer is told, and returns the batches after which it stops the
/// rank: `limit_batches`, or `limit` if that is less.
Count trainer_limit(const Job& job, Count rank, Count limit, RankLayout& layout);

/// Stops the rank there, going round if it is `endless`, and notes in the summary what that did.
void apply_limit(const Job& job, Count limit, RankLayout& layout, PassSummary& summary);

/// Whether the trainer takes each rank's pass just as the loader gives it.
inline bool takes_whole_pass(const Scenario& scenario, Count limit) {
  return limit == kMaxCount && !scenario.limit_batches && !scenario.declared_steps &&
         !scenario.endless;
}

inline void apply_trainer(const Job& job, Count rank, Count limit, RankLayout& layout,
                          PassSummary& summary) {
  apply_limit(job, trainer_limit(job, rank, limit, layout), layout, summary);
}

/// The optimizer steps that `max_steps` still allows the rank that has the fewest batches.
class UpdatesLeft {
 public:
  /// It refers to the scenario.
  explicit UpdatesLeft(const Scenario& scenario, Count done = 0)
      : scenario_(&scenario), left_(scenario.max_steps ? *scenario.max_steps - done : kMaxCount) {}

  bool none() const { return left_ == 0; }

  /// The batches that they take, with `more` optimizer steps beyond.
  Count batches(Count more = 0) const {
    return saturating_mul(saturating_add(left_, more), scenario_->grad_accum);
  }

  /// Whether they are a plain limit on an epoch, since no rank carries any into a further one.
  bool cut_epoch(Count epoch, Count fewest_steps) const {
    return scenario_->updates_in(fewest_steps) >= left_ || epoch + 1 == scenario_->epochs;
  }

  void take(Count fewest_steps, Count epochs = 1) {
    left_ -= std::min(left_, saturating_mul(scenario_->updates_in(fewest_steps), epochs));
  }

  void take_all() { left_ = 0; }
  void lift() { left_ = kMaxCount; }

 private:
  const Scenario* scenario_;
  Count left_;
};

/// The rows of a stream that count as its pass: an endless one is judged by its first lap.
inline Count judged_rows(const Job& job, const Stream& stream, Count rows) {
  return job.scenario().endless ? std::min(rows, stream.lap) : rows;
}

}  // namespace lockstep
