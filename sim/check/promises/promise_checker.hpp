// Holds a planner to its promises on one scenario. It trusts nothing that the planner says, knows
// no training loop, and its cost does not depend on the number of rows.
#pragma once

#include "sim/check/coverage.hpp"
#include "sim/check/promises/one_interval.hpp"
#include "sim/check/promises/source_spread.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// The first sign that a promise is broken.
struct BrokenPromise {
  Promise promise;

  /// What was counted, and the most that the promise allows (for min-batch, the least): rows, but
  /// for the steps between ranks in equal-steps, short batches in one-short-batch, and intervals
  /// in one-interval. For in-bounds, the first row of the stray run and the rows that there are.
  Count found = 0;
  Count allowed = 0;

  std::optional<Count> rank;
  std::optional<Count> source;
};

struct PromiseResult {
  /// In the order of Promise, each at most once.
  std::vector<BrokenPromise> broken;

  /// A loader that raises gives no plan, and so breaks nothing.
  bool raised = false;

  /// More than `broken` may be broken.
  bool over_budget = false;

  Promises ids() const {
    Promises promises;
    for (const BrokenPromise& each : broken) promises.insert(each.promise);
    return promises;
  }
};

/// The m of the promises: no training batch is smaller.
Count promised_batch(const Job& job);

/// Keeps its workspace from one job to the next.
///
/// Runs are numbered through all the sources, so whoever wraps an outside planner must give an
/// interval that leaves its source as a run that leaves the data, such as one from row -1.
class PromiseChecker : private LayoutSink {
 public:
  /// The result lasts until the next call. `exact-resume` is about restarts and is not judged here.
  const PromiseResult& check(const Job& job, Promises promises, Count units = kDefaultBudget);

 private:
  struct Spread {
    Count least = kMaxCount;
    Count most = 0;
    Count least_rank = 0;

    void add(Count rank, Count value);
  };

  void take(Count rank, RankLayout& layout) override;
  bool in_bounds(Count rank, const Stream& stream);
  void judge_batches(Count rank, const RankLayout& layout);
  Count worker_gap(const RankLayout& layout);
  void judge_pass(Budget& budget);
  bool open(Promise promise) const { return open_.contains(promise); }
  void report(const BrokenPromise& broken);

  const Job* job_ = nullptr;
  Promises open_;  ///< Asked for, and not yet broken.
  bool resumed_ = false;
  bool strayed_ = false;
  Count ranks_ = 0;
  Spread steps_;
  Spread rows_;
  PromiseResult result_;
  Coverage coverage_;
  std::span<const BatchRun> batches_;  ///< Of the rank in hand.
  OneInterval one_interval_;
  SourceSpread source_spread_;
};

}  // namespace lockstep::check
