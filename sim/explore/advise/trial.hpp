// Checks changed jobs, within a fixed amount of work.
#pragma once

#include "sim/base/progress.hpp"
#include "sim/check/checker.hpp"

namespace lockstep::explore {

/// About the units of work that checking the job takes.
Count check_cost(const Job& job);

/// Joins all sources but the last, where that changes no count.
void join_sources(Job& job);

class Trial {
 public:
  /// It refers to `original`, the user's job, and to `progress`.
  Trial(const Job& original, const Policy& policy, const Progress& progress);

  /// Replaces whatever work was left.
  void allow(Count units) { left_ = units; }
  bool can_afford(Count units) const { return units <= left_; }

  /// As `check`, but rows that a new step limit cuts count against the budget. Null if the work
  /// cannot be afforded. The result lasts until the next call. It may throw an InputError.
  const check::CheckResult* check(const Job& job);

  /// Whether any job has been turned away.
  bool ran_out() const { return ran_out_; }

  /// Rows that the user's own step limit leaves unread, which a new limit is not blamed for.
  Count excused_rows = 0;

 private:
  const Scenario& original_;
  Policy policy_;
  const Progress& progress_;
  Count left_ = 0;
  Count checks_ = 0;
  bool ran_out_ = false;
  check::Checker checker_;
  check::CheckResult stricter_;
};

}  // namespace lockstep::explore
