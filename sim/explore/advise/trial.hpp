// Checks changed jobs within a fixed work budget.
#pragma once

#include "sim/base/progress.hpp"
#include "sim/check/checker.hpp"

namespace lockstep::explore {

/// Estimates the budget units that checking the job takes.
Count check_cost(const Job& job);

/// Joins all sources but the last, where that changes no count.
void join_sources(Job& job);

class Trial {
 public:
  /// `original`, the user's job, and `progress` must outlive the Trial.
  Trial(const Job& original, const Policy& policy, const Progress& progress);

  /// Sets the remaining budget.
  void allow(Count units) { left_ = units; }
  bool can_afford(Count units) const { return units <= left_; }

  /// Checks a job, counting rows cut by a new batch limit as unread. Returns null if the budget is
  /// too small, or else a result that lasts until the next call. May throw an InputError.
  const check::CheckResult* check(const Job& job);

  /// Whether any check has been refused or cut short for lack of budget.
  bool ran_out() const { return ran_out_; }

  /// Rows that the user's own batch limit leaves unread, which do not count against a new limit.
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
