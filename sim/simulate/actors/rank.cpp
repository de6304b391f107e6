#include "sim/simulate/actors/rank.hpp"

#include <iterator>

#include "sim/check/judge.hpp"
#include "sim/simulate/actors/attempt.hpp"

namespace lockstep::simulate {

void Rank::advance(Attempt& attempt) {
  while (run_phase(attempt)) continue;
}

void Rank::resume(Attempt& attempt) {
  invariant(waits_in_.has_value(), "only a rank that waits is woken");
  if (attempt.tracer && attempt.now() > since_)
    attempt.trace(span(*waits_in_), since_, attempt.now());
  waits_in_.reset();
  advance(attempt);
}

void Rank::worker_has_counts(Attempt& attempt) {
  if (--workers_fetching_ == 0) resume(attempt);
}

bool Rank::run_phase(Attempt& attempt) {
  const SessionCounts counts = attempt.scenario.session_counts;
  const auto fetched = [&] {
    return attempt.sessions.fetch_counts(attempt, id_, span(Activity::fetch));
  };
  switch (next_) {
    case Phase::start:
      if (optimizer_step_ == attempt.kill_step) return halt(attempt, Phase::killed);
      return go(counts == SessionCounts::off ? Phase::begin_epoch : Phase::fetch_alone);
    case Phase::fetch_alone:
      return (counts != SessionCounts::rank0 || id_ != 0 || fetched()) && go(Phase::share_ids);
    case Phase::share_ids: return meet(attempt, Activity::session_ids, Phase::fetch);
    case Phase::fetch:
      return (counts != SessionCounts::per_rank || fetched()) && go(Phase::begin_epoch);
    case Phase::begin_epoch: return begin_epoch(attempt);
    case Phase::take_batch: return take_batch(attempt);
    case Phase::forward: return forward(attempt);
    case Phase::backward:
      return calls_.empty() ? finish_batch(attempt) : call_next(attempt, Phase::backward);
    case Phase::join:
      return attempt.loop.joins ? meet(attempt, Activity::join, Phase::end_epoch)
                                : go(Phase::end_epoch);
    case Phase::end_epoch:
      if (stopping_) return end_job(attempt);
      calls_ = ending_.calls;
      return go(Phase::leave_epoch);
    case Phase::leave_epoch:
      return calls_.empty() ? leave_epoch(attempt) : call_next(attempt, Phase::leave_epoch);
    case Phase::end_job:
      return calls_.empty() ? halt(attempt, Phase::exited) : call_next(attempt, Phase::end_job);
    case Phase::exited:
    case Phase::killed: break;
  }
  return false;
}

bool Rank::wait_in(Attempt& attempt, Activity activity) {
  waits_in_ = activity;
  since_ = attempt.now();
  return false;
}

bool Rank::meet(Attempt& attempt, Activity collective, Phase next) {
  next_ = next;
  wait_in(attempt, collective);
  attempt.collectives.arrive(call(), attempt.now());
  return false;
}

bool Rank::call_next(Attempt& attempt, Phase phase) {
  const Activity collective = *calls_.begin();
  calls_.erase(collective);
  return meet(attempt, collective, phase);
}

bool Rank::end_job(const Attempt& attempt) {
  calls_ = attempt.loop.at_end;
  return go(Phase::end_job);
}

bool Rank::halt(Attempt& attempt, Phase last) {
  next_ = last;
  attempt.last_halt = attempt.now();
  return false;
}

bool Rank::begin_epoch(Attempt& attempt) {
  const EpochPlan& plan = attempt.epochs.plan(epoch_);
  if (plan.raises()) {
    attempt.crash(check::loader_finding(plan.summary.loader.error), span(Activity::crash));
    return false;
  }
  const EpochPlan::Rank& mine = plan.rank(id_);
  batches_ = mine.steps;
  taken_ = std::min(batches_, plan.from().batches_skipped);
  batches_before_ = plan.from().batches_before;
  accumulated_ = 0;
  shared_stream_ = mine.shared;
  const check::RankGroup& group = plan.summary.group_of(id_);
  ending_ = attempt.loop.end_epoch(group.steps, group.declared_steps);
  spins_ = !plan.is_remainder(epoch_) && attempt.loop.spins(group.steps, group.declared_steps);
  if (!epochs_) epochs_ = attempt.loop.epochs_for(group.declared_steps);
  if (mine.stalls) return wait_in(attempt, Activity::batch);

  plan.batches_by_stream(id_, taken_, attempt.counts);
  for (Count stream = 0; stream < mine.streams; ++stream) {
    attempt.cursors[id_ * attempt.workers_each + stream] =
        plan.cursor(id_, stream, attempt.counts[stream]);
  }
  start_workers(attempt, taken_);
  next_ = Phase::take_batch;
  if (attempt.scenario.session_counts != SessionCounts::per_worker) return true;
  workers_fetching_ = static_cast<std::uint16_t>(attempt.workers_each);
  return wait_in(attempt, Activity::batch);
}

/// Links the workers that have batches in a cycle, and finds whose turn follows `skipped` batches.
void Rank::start_workers(Attempt& attempt, Count skipped) {
  const EpochPlan& plan = attempt.epochs.plan(epoch_);
  std::vector<Count>& gone = attempt.counts;
  std::vector<Count>& all = attempt.more_counts;
  plan.batches_by_worker(id_, skipped, gone);
  plan.batches_by_worker(id_, batches_, all);
  attempt.budget.spend(attempt.workers_each);

  Worker* workers = &attempt.workers[id_ * attempt.workers_each];
  std::optional<std::uint16_t> first;
  std::uint16_t last = 0;
  for (std::uint16_t worker = 0; worker < static_cast<std::uint16_t>(attempt.workers_each);
       ++worker) {
    workers[worker].begin_epoch(attempt, all[worker] - gone[worker]);
    if (!workers[worker].has_batches()) continue;
    if (first) workers[last].next = worker;
    if (!first || gone[worker] < gone[turn_]) turn_ = worker;
    first = first.value_or(worker);
    last = worker;
  }
  if (!first) return;
  workers[last].next = *first;
  for (turn_before_ = last; workers[turn_before_].next != turn_;)
    turn_before_ = workers[turn_before_].next;
}

bool Rank::take_batch(Attempt& attempt) {
  if (taken_ == batches_) return go(Phase::join);
  Worker* workers = &attempt.workers[id_ * attempt.workers_each];
  Worker& worker = workers[turn_];
  invariant(worker.has_batches(), "the worker whose turn it is has a batch");
  if (!worker.take(attempt)) return wait_in(attempt, Activity::batch);
  if (attempt.now() >= attempt.sessions.first_expiry() &&
      !attempt.sessions.can_read(attempt, span(Activity::crash), taken_))
    return false;
  batch_rows_ = attempt.cursors[id_ * attempt.workers_each + (shared_stream_ ? 0 : turn_)].next();
  if (worker.has_batches()) {
    turn_before_ = turn_;
  } else {
    workers[turn_before_].next = worker.next;
  }
  turn_ = worker.next;

  ++taken_;
  const bool is_full = ++accumulated_ == attempt.loop.grad_accum;
  const bool is_last = taken_ == batches_;
  updates_now_ = is_full || (is_last && ending_.steps);
  calls_ = attempt.loop.next_batch(wrapper_, is_full || (is_last && ending_.syncs));
  return forward(attempt);
}

bool Rank::forward(Attempt& attempt) {
  if (!(calls_ & kBeforeCompute).empty()) return call_next(attempt, Phase::forward);
  if (batch_rows_ < attempt.smallest_batch) {
    Finding finding(FindingId::small_batch, Severity::error);
    finding.with(Fact::step, batches_before_ + taken_)
        .with(Fact::rows, batch_rows_)
        .with(Fact::batches, 1);
    attempt.crash(std::move(finding.with(Fact::needs_rows, attempt.smallest_batch)),
                  span(Activity::crash));
    return false;
  }
  next_ = Phase::backward;
  const Tick ticks = attempt.draw(attempt.times_rows ? attempt.compute_time_of(batch_rows_)
                                                     : attempt.compute_time) +
                     attempt.faults.stall();
  attempt.queue.wake_after(ticks, id_);
  if (attempt.tracer) attempt.trace(span(Activity::compute), attempt.now(), attempt.now() + ticks);
  return false;
}

bool Rank::finish_batch(Attempt& attempt) {
  next_ = Phase::take_batch;
  if (!updates_now_) return take_batch(attempt);
  accumulated_ = 0;
  ++optimizer_step_;
  stopping_ = ++updates_ == attempt.loop.max_steps;
  if (optimizer_step_ == attempt.checkpoint_step) attempt.epochs.note_checkpoint(epoch_, taken_);
  if (stopping_) return go(Phase::join);
  return optimizer_step_ == attempt.kill_step ? halt(attempt, Phase::killed) : take_batch(attempt);
}

bool Rank::leave_epoch(Attempt& attempt) {
  if (spins_) return wait_in(attempt, Activity::spin);
  if (ending_.ends_job || epoch_ + 1 >= epochs_) {
    if (ending_.ends_job || attempt.job.when_data_ends().empty()) return end_job(attempt);
    attempt.crash(check::loader_finding(attempt.job.when_data_ends()), span(Activity::crash));
    return false;
  }
  attempt.epochs.leave(epoch_++);
  taken_ = batches_before_ = 0;
  // Each epoch starts as a new event, or a rank with no batches would run through all at once.
  next_ = Phase::begin_epoch;
  attempt.queue.wake_after(0, id_);
  return false;
}

}  // namespace lockstep::simulate
