#include "sim/check/ledger/epochs.hpp"

#include <iterator>

#include "sim/check/judge.hpp"
#include "sim/check/judge_collectives.hpp"
#include "sim/check/promises/exact_resume.hpp"

namespace lockstep::check {
namespace {

Count whole_pass(Count /*rank*/) { return kMaxCount; }

/// Merges an epoch's findings. Resume errors add up their rows, and others keep the first seen.
void add_findings(Judgement&& found, Judgement& all) {
  for (Finding& known : all.findings) {
    const Finding* more = found.find(known.id);
    if (more == nullptr || !more->has(Fact::restart)) continue;
    known.with(Fact::rows, known[Fact::rows] + (*more)[Fact::rows]);
    known.intervals.insert(known.intervals.end(), more->intervals.begin(), more->intervals.end());
  }
  all.absorb(std::move(found));
}

}  // namespace

Epochs::Epochs(const Job& job, std::uint64_t seed, ResumeRule rule, Budget& budget)
    : job_(&job),
      seed_(seed),
      rule_(std::move(rule)),
      may_renumber_(
          !job.scenario().session_ttl_s && job.checkpoint() == nullptr &&
          ((job.scenario().restarts.empty() && !job.scenario().faults) || resumes_in_place(job))),
      budget_(budget),
      updates_left_(job.loop()) {
  begin(0);
}

void Epochs::begin(Count optimizer_step) {
  const Scenario& scenario = job_->scenario();
  const JobShape& shape = job_->shape();
  plans_.clear();
  usual_.reset();
  open_ = resume_.epoch;
  resume_step_ = optimizer_step;
  ranks_in_ = {{open_, shape.world_size}};

  marked_epoch_ = kMaxCount;
  totals_at_mark_.reset();
  totals_.steps.resize(std::max<std::size_t>(totals_.steps.size(), shape.world_size));
  totals_at_start_ = totals_;

  // No rank can go beyond max_steps, and no worker further than its prefetch beyond that.
  updates_left_ = OptimizerStepsLeft(job_->loop(), optimizer_step);
  // The cap is a whole number of optimizer steps, or it would look like a ragged last one.
  const Count lead = shape.num_workers * (scenario.prefetch + scenario.shuffle_buffer) + 1;
  batch_cap_ = updates_left_.batches(ceil_div(lead, scenario.grad_accum));
}

Epochs::Planned& Epochs::planned(Count epoch) {
  const Scenario& scenario = job_->scenario();
  const bool resumed = epoch == resume_.epoch && resumed_ledger_;
  const bool usual = !resumed && job_->start_of(epoch).remainder == nullptr &&
                     scenario.batches_by_epoch.empty() && !scenario.depends_on_data() &&
                     scenario.shuffle_buffer <= 1;
  Planned& entry = !usual ? plans_[epoch] : usual_ ? *usual_ : usual_.emplace();
  if (!entry.plan) {
    Budget::hold<BatchCursor>(plans_.size() * job_->shape().world_size * job_->shape().num_workers);
    const ResumePoint from = resumed ? resume_ : ResumePoint{epoch};
    entry.plan =
        std::make_shared<EpochPlan>(*job_, from, saturating_add(batch_cap_, from.batches_done()),
                                    seed_, may_renumber_, budget_);
  }
  return entry;
}

const EpochPlan& Epochs::plan(Count epoch) { return *planned(epoch).plan; }

void Epochs::leave(Count epoch, Count ranks) {
  ranks_in_[epoch + 1] += ranks;
  ranks_in_[epoch] -= ranks;
  if (ranks_in_[epoch] == 0) ranks_in_.erase(epoch);
  while (open_ < ranks_in_.begin()->first) close(open_++, whole_pass);
}

void Epochs::note_checkpoint(Count epoch, Count taken) {
  if (std::pair(epoch, taken) > std::pair(marked_epoch_, marked_taken_)) return;
  marked_epoch_ = epoch;
  marked_taken_ = taken;
}

void Epochs::add_batches(const EpochPlan& plan, const Ledger::Taken& taken) {
  for (Count rank = 0; rank < job_->shape().world_size; ++rank) {
    totals_.steps[rank] += std::max<Count>(
        std::min(taken(rank), plan.rank(rank).steps) - plan.from().batches_skipped, 0);
  }
}

void Epochs::close(Count epoch, const Ledger::Taken& taken) {
  constexpr Count kWorkToJudge = 50;
  budget_.spend(kWorkToJudge + job_->shape().world_size);
  if (epoch >= marked_epoch_ && !totals_at_mark_) totals_at_mark_ = totals_;
  Planned& entry = planned(epoch);
  if (!entry.plan->raises()) {
    add_batches(*entry.plan, taken);
    judge(epoch, entry);
  }
  plans_.erase(epoch);
}

/// An epoch that a failure cut short is judged as if it had finished, which shows the cause.
void Epochs::judge(Count epoch, Planned& entry) {
  const Job& job = *job_;
  const Scenario& scenario = job.scenario();
  if (updates_left_.none()) return;
  std::shared_ptr<const EpochPlan> plan = entry.plan;
  const Count done = plan->from().batches_done();
  bool cut_off = false;
  if (scenario.max_steps) {
    const Count fewest = plan->fewest_optimizer_steps();
    const Count limit = saturating_add(done, updates_left_.batches());
    cut_off = plan->summary.most_batches > limit;
    // As in `check`, max_steps cuts only an epoch after which no rank starts another.
    if (const bool is_cut = updates_left_.cut_epoch(epoch, fewest); is_cut || cut_off) {
      ResumePoint from = plan->from();
      from.epoch = epoch;
      plan = std::make_shared<EpochPlan>(job, from, is_cut ? limit : kMaxCount, seed_,
                                         may_renumber_, budget_);
    }
    updates_left_.take(fewest);
  }

  Judgement found;
  PassSummary summary = plan->summary;
  const bool seen_before = entry.rows.has_value();
  if (!seen_before || plan == entry.plan) {
    judge_batches(job, summary, epoch, found, done);
    if (summary.is_uneven() && !totals_.unequal_steps) {
      totals_.unequal_steps = unequal_steps_finding(job.loop(), summary);
      if (job.loop().epochs > 1) totals_.unequal_steps->with(Fact::epoch, epoch + 1);
    }
  }
  if (seen_before && !cut_off) {
    summary.rows = *entry.rows;
  } else {
    Ledger ledger =
        epoch == resume_.epoch && resumed_ledger_ ? *resumed_ledger_ : Ledger(job, epoch, budget_);
    ledger.add_training(job, *plan, whole_pass);
    ledger.judge_resumes(job, found);
    entry.rows = summary.rows = ledger.count(job);
    if (!seen_before)
      judge_rows(ledger.largest_job(), ledger.largest_job().shape(), summary, found);
    if (cut_off) {  // The job was told to stop before those rows, so only an error of `check`
                    // stays.
      summary.rows.unread = 0;
      const bool is_as_checked = restarts_ == 0 && !job.repeats_epoch_before(epoch);
      std::erase_if(found.findings, [&](const Finding& finding) {
        return finding.id == FindingId::unread_rows &&
               (finding.severity == Severity::warning || !is_as_checked);
      });
    }
    const Finding* skipped = found.find(FindingId::resume_skips_rows);
    if (cut_off && skipped != nullptr) summary.rows.unread = (*skipped)[Fact::rows];
  }
  totals_.unread = saturating_add(totals_.unread, summary.rows.unread);
  totals_.repeated = saturating_add(totals_.repeated, summary.rows.repeated);
  totals_.most_unread = std::max(totals_.most_unread, summary.rows.unread);
  totals_.most_repeated = std::max(totals_.most_repeated, summary.rows.repeated);
  if (job.loop().epochs > 1) {
    for (Finding& finding : found.findings) finding.with(Fact::epoch, epoch + 1);
  }
  add_findings(std::move(found), totals_.judgement);
}

/// Resumes from a checkpoint at the end of `epoch`. The trainer begins the next epoch, but the
/// loader's position is still at the end.
void Epochs::carry_over(Count epoch) {
  if (totals_at_mark_) totals_ = *totals_at_mark_;
  updates_left_.lift();  // Rolled-back optimizer steps must not cut this epoch short.
  planned(epoch).rows.reset();
  close(epoch, whole_pass);
  resumed_ledger_.emplace(*job_, epoch + 1, budget_);
  resume_ = {.epoch = epoch + 1, .batches_skipped = marked_taken_};
}

/// Resumes from a checkpoint within `epoch`.
void Epochs::roll_back(Count epoch) {
  if (totals_at_mark_) totals_ = std::move(*totals_at_mark_);
  const EpochPlan& before = plan(epoch);
  const Ledger::Taken taken = [&](Count rank) {
    return std::min(marked_taken_, before.rank(rank).steps);
  };
  if (epoch != resume_.epoch || !resumed_ledger_) resumed_ledger_.emplace(*job_, epoch, budget_);
  add_batches(before, taken);
  resumed_ledger_->add_training(*job_, before, taken);
  resume_ = resumed_ledger_->write_checkpoint(*job_, before, taken, rule_);

  // An endless stream has only full batches, so a short one in the plan means a new lap began.
  const JobShape& shape = job_->shape();
  const Count full_batches = saturating_mul(marked_taken_, shape.world_size * shape.batch_size);
  if (job_->scenario().endless && job_->strategy().resumes == Resumes::by_offset &&
      exact_resume_applies(*job_) && resume_.offset - before.from().offset != full_batches) {
    begin_lap();
  }
}

/// Restarts an endless stream from its first row, and reports the finished lap's resume errors.
void Epochs::begin_lap() {
  Judgement found;
  resumed_ledger_->judge_resumes(*job_, found);
  add_findings(std::move(found), totals_.judgement);
  resumed_ledger_.reset();
  resume_ = {resume_.epoch};
}

void Epochs::restart(const Job& job, Count optimizer_step) {
  if (optimizer_step == resume_step_) {  // No new checkpoint was written, so the same one loads.
    totals_ = totals_at_start_;
  } else if (job.checkpoint_rule() == CheckpointRule::carried_over &&
             marked_epoch_ + 1 < job.loop().epochs &&
             marked_taken_ >= plan(marked_epoch_).summary.most_batches) {
    carry_over(marked_epoch_);
  } else {
    roll_back(marked_epoch_);
  }
  job_ = &job;
  ++restarts_;
  begin(optimizer_step);
  if (!resumed_ledger_ || plan(resume_.epoch).raises()) return;
  resumed_ledger_->audit_resume(job, plan(resume_.epoch), restarts_);

  // An endless stream starts a new lap when some rank has no batch left.
  if (job.scenario().endless &&
      plan(resume_.epoch).summary.fewest_batches <= resume_.batches_before) {
    begin_lap();
    begin(optimizer_step);
  }
}

Totals Epochs::finish(const std::function<Count(Count, Count)>& taken) {
  const Count end = ranks_in_.rbegin()->first + 1;
  for (; open_ < end; ++open_) close(open_, [&](Count rank) { return taken(rank, open_); });
  return std::move(totals_);
}

}  // namespace lockstep::check
