#include "sim/check/checker.hpp"

#include <new>

#include "sim/check/shuffle.hpp"
#include "sim/check/trainer.hpp"

namespace lockstep {

bool may_time_out(const Scenario& scenario, const PassSummary& pass) {
  // With the default times this would be a guess about the job's speed, not a fact about it.
  const bool timed =
      !(scenario.given & KeySet{Key::read_ms, Key::compute_ms, Key::timeout_s}).empty();
  if (scenario.world_size == 1 || (!timed && scenario.mode != Mode::predict)) return false;
  const double batch_ms = 1.5 * (scenario.read_ms + scenario.compute_ms);
  const double timeout_ms = scenario.timeout_s * 1000;
  double batches = 1;
  if (scenario.mode == Mode::predict) {
    if (scenario.epoch_end == EpochEnd::none) return false;
    if (static_cast<double>(pass.most_steps - pass.fewest_steps) * batch_ms >= timeout_ms)
      return true;
    batches = static_cast<double>(pass.most_steps);
  } else if (scenario.mode == Mode::train && scenario.sync == Sync::step) {
    batches = 2 * static_cast<double>(scenario.grad_accum);
  }
  return timed && batches * batch_ms >= timeout_ms;
}

bool meets_between_epochs(const Scenario& scenario) {
  const bool fenced = scenario.epoch_end != EpochEnd::none;
  return scenario.mode == Mode::predict ? fenced
                                        : scenario.joins() && (fenced || scenario.epochs > 1);
}

namespace {

/// Adds an epoch's optimizer steps to each rank's own, and says whether all have reached max_steps.
/// Where epochs differ, the rank that lags in one may lead in the next.
bool all_reach_max_steps(const Scenario& scenario, const PassSummary& pass,
                         std::vector<Count>& updates) {
  updates.resize(scenario.world_size);
  auto own = updates.begin();
  pass.for_each_rank([&](const RankGroup& group) {
    *own = saturating_add(*own, scenario.updates_in(group.steps));
    ++own;
  });
  return std::ranges::min(updates) >= *scenario.max_steps;
}

/// What only playing the job can settle.
void doubt_the_run(const Job& job, const PassSummary& pass, Judgement& judgement) {
  const Scenario& scenario = job.scenario();
  const auto doubt = [&](Doubt reason, bool applies) {
    if (applies) judgement.doubts.insert(reason);
  };
  doubt(Doubt::sessions, scenario.session_counts != SessionCounts::off);
  doubt(Doubt::restarts, !scenario.restarts.empty());
  doubt(Doubt::faults, scenario.faults);
  doubt(Doubt::depends_on_data, scenario.depends_on_data());
  doubt(Doubt::shuffle_buffer, scenario.shuffle_buffer > 1 && (pass.limit_cut || job.pipeline()));
  doubt(Doubt::slow_ranks, may_time_out(scenario, pass));
  if (!scenario.depends_on_data()) return;

  // The real batches are not the ones that were counted.
  constexpr FindingIds kStillTrue{FindingId::loader_error, FindingId::ignored_setting,
                                  FindingId::resume_skips_rows};
  std::erase_if(judgement.findings,
                [&](const Finding& finding) { return !kStillTrue.contains(finding.id); });
}

}  // namespace

void add_consumed(const Job& job, Coverage& coverage) {
  for (const Interval& rows : job.checkpoint()->consumed) {
    coverage.add(
        Run::range(job.starts()[rows.source] + rows.start, rows.end - rows.start, rows.source));
  }
}

const CheckResult& Checker::check(const Job& job, const Policy& policy) {
  job_ = &job;
  result_.judgement.findings.clear();
  result_.judgement.doubts = {};
  result_.judgement.orders.reset();
  result_.counted = false;
  result_.step_limit = kMaxCount;
  try {
    Budget budget(policy.budget);
    check_epochs(budget);
    judge_settings(job, result_.judgement);
    result_.work = policy.budget - budget.left();
  } catch (const OverBudget&) {
    result_.judgement.doubts.insert(Doubt::over_budget);
  } catch (const std::bad_alloc&) {
    result_.judgement.doubts.insert(Doubt::over_budget);
  }
  doubt_the_run(job, result_.pass, result_.judgement);
  result_.judgement.conclude(policy);
  if (result_.judgement.doubts.contains(Doubt::shuffled_shards)) judge_orders(job, policy, result_);
  return result_;
}

/// Epochs that are alike are judged as one.
void Checker::check_epochs(Budget& budget) {
  const Job& job = *job_;
  const Scenario& scenario = job.scenario();
  Count updates_left = scenario.max_steps.value_or(kMaxCount);
  Count most_updates = 0;
  bool uneven = false;
  std::vector<Count> rank_updates;
  Count idle_epochs = 0;  // Listed ones before the first sync, which DDP's rebuild follows.
  for (Count first = 0, end = 0; first < scenario.epochs && updates_left > 0; first = end) {
    const bool stands_alone =
        !scenario.batches_by_epoch.empty() || (first == 0 && job.checkpoint() != nullptr);
    end = stands_alone ? first + 1 : scenario.epochs;
    PassSummary& pass = first == 0 ? result_.pass : later_pass_;

    // max_steps is a plain limit where no rank can carry it over into a further epoch.
    const Count limit =
        scenario.max_steps ? saturating_mul(updates_left, scenario.grad_accum) : kMaxCount;
    summarise(first, limit, pass, budget);
    if (!pass.loader.error.empty()) {
      result_.judgement.add(FindingId::loader_error, Severity::error).detail = pass.loader.error;
      return;
    }
    bool stopped = false;
    if (scenario.max_steps) {
      const Count updates = scenario.updates_in(pass.fewest_steps);
      const bool carries_over = updates < updates_left && first + 1 < scenario.epochs;
      if (carries_over) summarise(first, kMaxCount, pass, budget);
      if (!carries_over && first == 0) result_.step_limit = limit;
      updates_left -= std::min(updates_left, saturating_mul(updates, end - first));
      if (stands_alone && all_reach_max_steps(scenario, pass, rank_updates)) updates_left = 0;
      stopped = updates_left == 0;

      const Count busiest = scenario.updates_in(pass.most_steps);
      uneven |= busiest != updates;
      most_updates = saturating_add(most_updates, saturating_mul(busiest, end - first));
      if (uneven && most_updates >= *scenario.max_steps && meets_between_epochs(scenario)) {
        result_.judgement.doubts.insert(Doubt::uneven_stop);
      }
    }

    Judgement later;
    Judgement& judgement = first == 0 ? result_.judgement : later;
    const bool is_whole_job = scenario.epochs == 1 && !stopped && job.checkpoint() == nullptr;
    judge_steps(job, pass,
                is_whole_job ? EpochPlace{}
                             : place_of(job, first - idle_epochs, end - 1 - idle_epochs,
                                        end == scenario.epochs, stopped),
                judgement);
    judge_rows(job, job.shape(), pass, judgement);
    if (!scenario.batches_by_epoch.empty() && idle_epochs == first &&
        scenario.updates_in(pass.most_steps) == 0)
      ++idle_epochs;
    result_.counted = true;
    if (first == 0) continue;
    for (Finding& finding : later.findings) finding.with(Fact::epoch, first + 1);
    result_.judgement.absorb(std::move(later));
  }
}

void Checker::summarise(Count epoch, Count limit, PassSummary& summary, Budget& budget) {
  summary_ = &summary;
  limit_ = limit;
  summary.clear();
  coverage_.clear();
  const PassStart from = job_->start_of(epoch);
  if (from.remainder != nullptr) add_consumed(*job_, coverage_);
  if (epoch == 0 && from.remainder == nullptr) {
    job_->lay_out({}, *this, budget);  // A constant start is measurably cheaper to pass on.
  } else {
    job_->lay_out(from, *this, budget);
  }
  summary.loader = facts;
  if (!facts.error.empty()) return;
  summary.rows = coverage_.count(job_->rows_in(epoch), budget);
  if (from.remainder != nullptr) summary.rows.reads -= job_->checkpoint()->consumed_rows;
}

void Checker::take(Count rank, RankLayout& layout) {
  // The first rank tells the least that the others will cost.
  if (rank == 0) budget().expect((job_->shape().world_size - 1) * std::ssize(layout.streams));
  apply_trainer(*job_, rank, limit_, layout, *summary_);
  budget().spend(layout.delivery_order(batches_));
  summary_->add_rank(batches_, layout.declared_steps, layout.stalls);
  summary_->batch_size = layout.batch_size;
  summary_->workers_drop_last = layout.workers_drop_last;

  Count fewest = kMaxCount;
  Count most = 0;
  const bool endless = job_->scenario().endless;
  for (const Stream& stream : layout.streams) {
    coverage_.add(stream, 0, endless ? judged_rows(*job_, stream, stream.length) : stream.length);
    fewest = std::min(fewest, stream.length);
    most = std::max(most, stream.length);
  }
  summary_->add_worker_gap(rank, most - fewest);
}

}  // namespace lockstep
