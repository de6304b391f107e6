// The verdict on a pass by arithmetic. The checker knows no strategy, and its cost does not depend
// on the number of rows.
#pragma once

#include "sim/check/judge.hpp"
#include "sim/check/pass_reader.hpp"

namespace lockstep::check {

struct CheckResult {
  Judgement judgement;

  /// The first epoch. It holds counts only if `counted`: not if the loader raises, or past the
  /// budget.
  PassSummary pass;
  bool counted = false;

  /// The batches after which `max_steps` stops that epoch, if it does.
  Count batch_limit = kMaxCount;
};

/// Keeps its workspace from one job to the next, so that a sweep allocates next to nothing.
class Checker {
 public:
  /// The result lasts until the next call.
  const CheckResult& check(const Job& job, const Policy& policy = {});

 private:
  void check_epochs(const Job& job, Budget& budget);

  PassReader reader_;
  CheckResult result_;
  PassSummary later_pass_;
};

inline CheckResult check_job(const Job& job, const Policy& policy = {}) {
  return Checker().check(job, policy);
}

}  // namespace lockstep::check
