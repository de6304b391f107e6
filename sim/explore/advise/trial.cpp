#include "sim/explore/advise/trial.hpp"

#include "sim/model/loaders/row_period.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::explore {
namespace {

bool same_limit(const std::optional<BatchLimit>& a, const std::optional<BatchLimit>& b) {
  return a && b ? a->batches == b->batches && a->share == b->share : !a && !b;
}

}  // namespace

Count check_cost(const Job& job) {
  constexpr Count kOverhead = 100;
  constexpr Count kOrders = 16;
  const Count readers = job.shape().world_size * job.shape().num_workers;
  const Count lists = std::ssize(job.scenario().batches_by_epoch);
  return saturating_mul(kOverhead + 3 * readers + job.runs() + 2 * job.sources(),
                        std::max<Count>(lists, job.has_other_orders() ? kOrders : 1));
}

void join_sources(Job& job) {
  if (job.sources() <= 2 || !job.scenario().restarts.empty() || row_period(job).readers == 0 ||
      job.has_other_orders() || !job.scenario().checkpoint.empty() ||
      job.scenario().session_fails) {
    return;
  }
  const Count before_last = job.starts()[job.sources() - 1];
  job.edit([&](Scenario& scenario) {
    scenario.rows = {before_last, scenario.rows.back()};
    stop_shuffling(job, scenario);
    unset_key(scenario, Key::sources);
  });
}

Trial::Trial(const Job& original, const Policy& policy, const Progress& progress)
    : original_(original.scenario()), policy_(policy), progress_(progress) {}

const check::CheckResult* Trial::check(const Job& job) {
  constexpr Count kSlack = 16;
  constexpr Count kRoomToEnumerate = 250'000;
  const Count cost = check_cost(job);
  if (!can_afford(cost)) {
    ran_out_ = true;
    return nullptr;
  }
  left_ -= cost;
  if (progress_) progress_(++checks_, 0);

  // The cost is only an estimate, so the checker gets a budget of its own.
  Policy bounded = policy_;
  // Sampling cannot prove a job safe, so a shuffled job gets enough for only a few orders.
  const Count allowed = job.has_other_orders() ? saturating_add(cost, kRoomToEnumerate)
                                               : saturating_mul(saturating_add(cost, 4096), kSlack);
  bounded.budget = std::min(policy_.budget, allowed);
  const check::CheckResult& result = checker_.check(job, bounded);
  if (result.judgement.unknown_reasons.contains(UnknownReason::over_budget)) {
    ran_out_ = true;
    left_ -= std::min(left_, bounded.budget);
  }
  if (!result.counted || same_limit(job.scenario().limit_batches, original_.limit_batches))
    return &result;

  stricter_ = result;
  check::PassSummary as_if_unlimited = result.pass;
  as_if_unlimited.limit.cut = false;
  as_if_unlimited.rows.unread -= std::min(excused_rows, result.pass.rows.unread);
  Judgement rows;
  check::judge_rows(job, job.shape(), as_if_unlimited, rows);
  stricter_.judgement.absorb(std::move(rows));
  stricter_.judgement.conclude(policy_);
  return &stricter_;
}

}  // namespace lockstep::explore
