#include "sim/check/checker.hpp"

#include <new>

#include "sim/check/shuffle.hpp"
#include "sim/check/unknown_reasons.hpp"
#include "sim/model/loops/limits.hpp"

namespace lockstep::check {
namespace {

/// Adds an epoch's optimizer steps to each rank's total, and returns whether all reach max_steps.
/// Totals are per rank because the rank that lags in one epoch may lead in the next.
bool all_reach_max_steps(const Scenario& scenario, const PassSummary& pass,
                         std::vector<Count>& updates) {
  updates.resize(scenario.world_size);
  auto own = updates.begin();
  pass.for_each_rank([&](const RankGroup& group) {
    *own = saturating_add(*own, scenario.optimizer_steps_in(group.steps));
    ++own;
  });
  return std::ranges::min(updates) >= *scenario.max_steps;
}

/// Returns whether the loader raises, and if so adds a loader-error finding.
inline bool loader_raises(const PassSummary& pass, Judgement& judgement) {
  if (pass.loader.error.empty()) return false;
  judgement.findings.push_back(loader_finding(pass.loader));
  return true;
}

}  // namespace

const CheckResult& Checker::check(const Job& job, const Policy& policy) {
  Judgement& judgement = result_.judgement;
  judgement.findings.clear();
  judgement.unknown_reasons = {};
  judgement.orders.reset();
  judgement.work = policy.budget;
  result_.counted = false;
  result_.batch_limit = kMaxCount;
  try {
    Budget budget(policy.budget);
    check_epochs(job, budget);
    judge_settings(job, judgement);
    judgement.work = policy.budget - budget.left();
  } catch (const OverBudget&) {
    judgement.unknown_reasons.insert(UnknownReason::over_budget);
  } catch (const std::bad_alloc&) {
    judgement.unknown_reasons.insert(UnknownReason::over_budget);
  }
  add_unknown_reasons(job, result_.pass, judgement);
  judgement.conclude(policy);
  if (judgement.unknown_reasons.contains(UnknownReason::shuffled_shards))
    judge_orders(job, policy, result_);
  return result_;
}

/// Identical epochs are judged once.
void Checker::check_epochs(const Job& job, Budget& budget) {
  const Scenario& scenario = job.scenario();
  const bool listed = !scenario.batches_by_epoch.empty();
  OptimizerStepsLeft left(scenario);
  Count most_updates = 0;
  bool uneven = false;
  std::vector<Count> rank_updates;
  Count idle_epochs = 0;  // Epochs with no optimizer step yet, which delay DDP's bucket rebuild.
  for (Count first = 0, end = 0; first < scenario.epochs && !left.none(); first = end) {
    const bool stands_alone = listed || (first == 0 && job.checkpoint() != nullptr);
    end = stands_alone ? first + 1 : scenario.epochs;
    PassSummary& pass = first == 0 ? result_.pass : later_pass_;
    reader_.read(job, first, left.batches(), pass, budget);
    if (loader_raises(pass, result_.judgement)) return;

    if (scenario.max_steps) {
      if (!left.cut_epoch(first, pass.fewest_batches)) {
        reader_.read(job, first, kMaxCount, pass, budget);
      } else if (first == 0) {
        result_.batch_limit = left.batches();
      }
      left.take(pass.fewest_batches, end - first);
      if (stands_alone && all_reach_max_steps(scenario, pass, rank_updates)) left.take_all();
      const Count busiest = scenario.optimizer_steps_in(pass.most_batches);
      uneven |= busiest != scenario.optimizer_steps_in(pass.fewest_batches);
      most_updates = saturating_add(most_updates, saturating_mul(busiest, end - first));
      if (uneven && most_updates >= *scenario.max_steps && meets_between_epochs(scenario))
        result_.judgement.unknown_reasons.insert(UnknownReason::uneven_stop);
    }

    Judgement later;
    Judgement& judgement = first == 0 ? result_.judgement : later;
    judge_batches(job, pass,
                  place_of(job, first - idle_epochs, end - 1 - idle_epochs, end == scenario.epochs,
                           left.none()),
                  judgement);
    judge_rows(job, job.shape(), pass, judgement);
    if (listed && idle_epochs == first && scenario.optimizer_steps_in(pass.most_batches) == 0)
      ++idle_epochs;
    result_.counted = true;
    if (first == 0) continue;
    for (Finding& finding : later.findings) finding.with(Fact::epoch, first + 1);
    result_.judgement.absorb(std::move(later));
  }
}

}  // namespace lockstep::check
