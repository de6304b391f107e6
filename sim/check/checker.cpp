#include "sim/check/checker.hpp"

#include <new>

#include "sim/check/shuffle.hpp"
#include "sim/check/unknown_reasons.hpp"
#include "sim/model/loaders/limits.hpp"

namespace lockstep::check {
namespace {

/// Adds an epoch's optimizer steps to each rank's total, and returns whether all reach max_steps.
/// Totals are per rank because the rank that lags in one epoch may lead in the next.
bool all_reach_max_steps(const Job& job, const PassSummary& pass, std::vector<Count>& updates) {
  updates.resize(job.shape().world_size);
  auto own = updates.begin();
  pass.for_each_rank([&](const RankGroup& group) {
    *own = saturating_add(*own, job.loop().optimizer_steps(group.steps, group.declared_steps));
    ++own;
  });
  return std::ranges::min(updates) >= job.loop().max_steps;
}

bool all_give_up(const Loop& loop, const PassSummary& pass) {
  return std::ranges::all_of(pass.groups(), [&](const RankGroup& group) {
    return loop.end_epoch(group.steps, group.declared_steps).ends_job;
  });
}

}  // namespace

const CheckResult& Checker::check(const Job& job, const Policy& policy) {
  if (check_given_order(job, policy)
          .judgement.unknown_reasons.contains(UnknownReason::shuffled_shards))
    judge_orders(job, policy, result_);
  return result_;
}

const CheckResult& Checker::check_given_order(const Job& job, const Policy& policy) {
  Judgement& judgement = result_.judgement;
  judgement.findings.clear();
  judgement.unknown_reasons = {};
  judgement.orders.reset();
  judgement.work = policy.budget;
  result_.counted = false;
  result_.batch_limit = kMaxCount;
  result_.epochs.reset();
  result_.history.reset();
  judgement.measures.reset();
  try {
    Budget budget(policy.budget);
    check_epochs(job, budget);
    collectives_.judge(job, epochs_, budget, judgement);
    if (result_.counted) judgement.measures = measure(job, result_.pass);
    if (!job.scenario().restarts.empty()) check_restarts(job, budget);
    judge_settings(job, judgement);
    judgement.work = policy.budget - budget.left();
  } catch (const OverBudget& over) {
    judgement.give_up(over.limit);
  } catch (const std::bad_alloc&) {
    judgement.give_up(Limit::machine_memory);
  }
  add_unknown_reasons(job, result_.pass, judgement);
  judgement.conclude(policy);
  return result_;
}

void Checker::check_restarts(const Job& job, Budget& budget) {
  Judgement& judgement = result_.judgement;
  Judgement followed;
  result_.history = follow_restarts(job, collectives_, budget, followed);
  if (!result_.history) return judgement.unknown_reasons.insert(UnknownReason::restarts);
  judgement.findings = std::move(followed.findings);
  judgement.unknown_reasons = followed.unknown_reasons;
  if (judgement.measures)
    judgement.measures->set_shares(result_.unread(), result_.repeated(), job.rows_in(0));
}

/// Identical epochs are judged once.
void Checker::check_epochs(const Job& job, Budget& budget) {
  const Loop& loop = job.loop();
  const std::size_t listed = job.scenario().batches_by_epoch.size();
  later_passes_.resize(std::max({later_passes_.size(), listed, std::size_t{1}}));
  epochs_.clear();
  OptimizerStepsLeft left(loop);
  std::vector<Count> rank_updates;
  for (Count first = 0, end = 0; first < loop.epochs && !left.none(); first = end) {
    const bool stands_alone = !job.repeats_epoch_before(first + 1);
    end = stands_alone ? first + 1 : loop.epochs;
    PassSummary& pass = first == 0 ? result_.pass : later_passes_[first - 1];
    reader_.read(job, first, left.batches(), pass, budget);
    if (!pass.loader.error.empty())
      return result_.judgement.absorb({{loader_finding(pass.loader.error)}});
    if (loop.max_steps != kMaxCount) {
      const Count steps = pass.fewest_optimizer_steps(loop);
      if (!left.cut_epoch(first, steps)) {
        reader_.read(job, first, kMaxCount, pass, budget);
      } else if (first == 0) {
        result_.batch_limit = left.batches();
      }
      if (loop.goes_round() && steps > 0) {
        result_.epochs = std::min(saturating_add(first, left.epochs_of(steps)),
                                  loop.epochs_for(result_.pass.groups().front().declared_steps));
      }
      left.take(steps, end - first);
      if (stands_alone && all_reach_max_steps(job, pass, rank_updates)) left.take_all();
    }
    epochs_.push_back({&pass, first, end - first});
    Judgement later;
    Judgement& judgement = first == 0 ? result_.judgement : later;
    judge_batches(job, pass, first, judgement);
    judge_rows(job, job.shape(), pass, judgement);
    result_.counted = true;
    for (Finding& finding : later.findings) finding.with(Fact::epoch, first + 1);
    if (first > 0) result_.judgement.absorb(std::move(later));
    if (loop.stops_at_length && all_give_up(loop, pass)) return;
  }
  if (!left.none() && !job.when_data_ends().empty())
    result_.judgement.absorb({{loader_finding(job.when_data_ends())}});
}

}  // namespace lockstep::check
