// Judges a job by arithmetic, for any loader, at a cost that does not depend on the row count.
#pragma once

#include <optional>
#include <vector>
#include "sim/check/judge.hpp"
#include "sim/check/judge_collectives.hpp"
#include "sim/check/pass_reader.hpp"
#include "sim/check/restarts.hpp"

namespace lockstep::check {

struct CheckResult {
  Judgement judgement;

  /// The first epoch. `counted` is false if the loader raises or the budget runs out before it.
  PassSummary pass;
  bool counted = false;

  /// The batch count at which `max_steps` stops the first epoch, or kMaxCount if it does not.
  Count batch_limit = kMaxCount;
  /// The epochs that the slowest rank begins, if the trainer goes round the data until `max_steps`.
  std::optional<Count> epochs;

  /// What the job did across its restarts. The findings are then of this, and not of `pass`.
  std::optional<History> history;

  Count unread() const { return history ? history->most_unread : pass.rows.unread; }
  Count repeated() const { return history ? history->most_repeated : pass.rows.repeated; }
};

/// A Checker reuses its buffers from job to job, so that a sweep rarely allocates.
class Checker {
 public:
  explicit Checker(Matcher matcher = first_parting, Detail detail = Detail::rows)
      : reader_(detail), collectives_(matcher, detail) {}

  /// The result lasts until the next call.
  const CheckResult& check(const Job& job, const Policy& policy = {});
  /// The same, but for shuffled sources it judges only the order given.
  const CheckResult& check_given_order(const Job& job, const Policy& policy = {});

 private:
  void check_epochs(const Job& job, Budget& budget);
  void check_restarts(const Job& job, Budget& budget);

  PassReader reader_;
  CheckResult result_;
  std::vector<PassSummary> later_passes_;
  std::vector<EpochGroup> epochs_;
  CollectiveJudge collectives_;
};

inline CheckResult check_job(const Job& job, const Policy& policy = {}) {
  return Checker().check(job, policy);
}

}  // namespace lockstep::check
