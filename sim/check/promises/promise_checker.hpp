// Checks a planner's promises on one scenario, at a cost that does not depend on the row count.
#pragma once

#include "sim/check/coverage.hpp"
#include "sim/check/promises/one_interval.hpp"
#include "sim/check/promises/source_spread.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// The first violation of a promise.
struct BrokenPromise {
  Promise promise;

  /// The measured value and the promise's limit (a minimum for min-batch). They count rows, but
  /// batches for equal-steps and one-short-batch, and intervals for one-interval. For in-bounds
  /// they are the stray run's first row and the total row count.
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

  /// The budget ran out, so `broken` may be incomplete.
  bool over_budget = false;

  Promises ids() const {
    Promises promises;
    for (const BrokenPromise& each : broken) promises.insert(each.promise);
    return promises;
  }
};

/// Returns m, the smallest training batch that the promises allow.
Count promised_batch(const Job& job);

/// Rows are numbered across all sources. A wrapper of an external planner must therefore turn an
/// interval that overruns its source into a run outside the data, such as one from row -1.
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
  Promises open_;  ///< The requested promises that are not yet broken.
  bool resumed_ = false;
  bool strayed_ = false;
  Count ranks_ = 0;
  Spread lengths_;  ///< Each rank's batch count.
  Spread rows_;
  PromiseResult result_;
  Coverage coverage_;
  std::span<const BatchRun> batches_;  ///< The current rank's batches.
  OneInterval one_interval_;
  SourceSpread source_spread_;
};

}  // namespace lockstep::check
