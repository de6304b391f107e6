// The verdict on a pass by arithmetic. The checker knows no strategy, and its cost does not depend
// on the number of rows.
#pragma once

#include "sim/check/judge.hpp"

namespace lockstep {

struct CheckResult {
  Judgement judgement;

  /// The first epoch. It holds counts only if `counted`: not if the loader raises, or past the
  /// budget.
  PassSummary pass;
  bool counted = false;

  /// The batches after which `max_steps` stops that epoch, if it does.
  Count step_limit = kMaxCount;

  /// The units of the budget that one order took.
  Count work = 0;
};

/// Keeps its workspace from one job to the next, so that a sweep allocates next to nothing.
class Checker : private LayoutSink {
 public:
  /// The result lasts until the next call.
  const CheckResult& check(const Job& job, const Policy& policy = {});

 private:
  void check_epochs(Budget& budget);
  void summarise(Count epoch, Count limit, PassSummary& summary, Budget& budget);
  void take(Count rank, RankLayout& layout) override;

  const Job* job_ = nullptr;
  Count limit_ = kMaxCount;
  PassSummary* summary_ = nullptr;
  CheckResult result_;
  PassSummary later_pass_;
  Coverage coverage_;
  BatchSizes batches_;
};

inline CheckResult check(const Job& job, const Policy& policy = {}) {
  return Checker().check(job, policy);
}

/// Whether one rank could fall so far behind another between two collectives that it times out.
bool may_time_out(const Scenario& scenario, const PassSummary& pass);

/// Whether ranks may differ in their steps, and yet meet in a collective once an epoch.
bool meets_between_epochs(const Scenario& scenario);

/// Adds the rows that the job's `checkpoint` had already consumed.
void add_consumed(const Job& job, Coverage& coverage);

}  // namespace lockstep
