#include "sim/actors/rank.hpp"

#include <iterator>

#include "sim/actors/stage.hpp"
#include "sim/check/judge.hpp"

namespace lockstep {

void Rank::advance(Stage& stage) {
  while (run_phase(stage)) continue;
}

void Rank::resume(Stage& stage) {
  if (stage.tracer && stage.now() > since_) stage.trace(span(*waits_in_), since_, stage.now());
  waits_in_.reset();
  advance(stage);
}

void Rank::worker_has_counts(Stage& stage) {
  if (--workers_fetching_ == 0) resume(stage);
}

bool Rank::run_phase(Stage& stage) {
  const SessionCounts counts = stage.scenario.session_counts;
  const auto fetched = [&] {
    return stage.sessions.fetch_counts(stage, id_, span(Activity::fetch));
  };
  switch (next_) {
    case Phase::start:
      if (step_ == stage.kill_step) return halt(stage, Phase::killed);
      return go(counts == SessionCounts::off ? Phase::begin_epoch : Phase::fetch_alone);
    case Phase::fetch_alone:
      return (counts != SessionCounts::rank0 || id_ != 0 || fetched()) && go(Phase::share_ids);
    case Phase::share_ids: return meet(stage, Activity::session_ids, Phase::fetch);
    case Phase::fetch:
      return (counts != SessionCounts::per_rank || fetched()) && go(Phase::begin_epoch);
    case Phase::begin_epoch: return begin_epoch(stage);
    case Phase::take_batch: return take_batch(stage);
    case Phase::rebuild:
      // DDP reorders its buckets once, in the first forward pass after its first synced backward.
      if (!has_synced_ || std::exchange(has_rebuilt_, true)) return go(Phase::sync_buffers);
      return meet(stage, Activity::rebuild, Phase::sync_buffers);
    case Phase::sync_buffers:
      return buffers_due_ && stage.syncs_buffers ? meet(stage, Activity::buffers, Phase::compute)
                                                 : go(Phase::compute);
    case Phase::compute: return compute(stage);
    case Phase::sync: return sync(stage);
    case Phase::finish_batch: return finish_batch(stage);
    case Phase::join:
      return stage.joins ? meet(stage, Activity::join, Phase::end_epoch) : go(Phase::end_epoch);
    case Phase::end_epoch: return end_epoch(stage);
    case Phase::leave_epoch: return leave_epoch(stage);
    case Phase::exited:
    case Phase::killed: break;
  }
  return false;
}

bool Rank::wait_in(Stage& stage, Activity activity) {
  waits_in_ = activity;
  since_ = stage.now();
  return false;
}

bool Rank::meet(Stage& stage, Activity collective, Phase next) {
  next_ = next;
  stage.collectives.arrive(collective, epoch_, stage.now());
  return wait_in(stage, collective);
}

bool Rank::halt(Stage& stage, Phase last) {
  next_ = last;
  stage.last_halt = stage.now();
  return false;
}

bool Rank::begin_epoch(Stage& stage) {
  const EpochPlan& plan = stage.epochs.plan(epoch_);
  if (plan.raises()) {
    stage.crash(loader_finding(plan.summary.loader), span(Activity::crash));
    return false;
  }
  const EpochPlan::Rank& mine = plan.rank(id_);
  steps_ = mine.steps;
  taken_ = std::min(steps_, plan.from().batches_skipped);
  batches_before_ = plan.from().batches_before;
  accumulated_ = 0;
  shared_stream_ = mine.shared;
  if (mine.stalls) return wait_in(stage, Activity::batch);

  plan.batches_by_stream(id_, taken_, stage.counts);
  for (Count stream = 0; stream < mine.streams; ++stream) {
    stage.cursors[id_ * stage.workers_each + stream] =
        plan.cursor(id_, stream, stage.counts[stream]);
  }
  start_workers(stage, taken_);
  next_ = Phase::take_batch;
  if (stage.scenario.session_counts != SessionCounts::per_worker) return true;
  workers_fetching_ = static_cast<std::uint16_t>(stage.workers_each);
  return wait_in(stage, Activity::batch);
}

/// Links the workers that have batches into a ring, and finds whose turn comes after the skipped
/// ones.
void Rank::start_workers(Stage& stage, Count skipped) {
  const EpochPlan& plan = stage.epochs.plan(epoch_);
  std::vector<Count>& gone = stage.counts;
  std::vector<Count>& all = stage.more_counts;
  plan.batches_by_worker(id_, skipped, gone);
  plan.batches_by_worker(id_, steps_, all);
  stage.budget.spend(stage.workers_each);

  Worker* workers = &stage.workers[id_ * stage.workers_each];
  std::optional<std::uint16_t> first;
  std::uint16_t last = 0;
  for (std::uint16_t worker = 0; worker < static_cast<std::uint16_t>(stage.workers_each);
       ++worker) {
    workers[worker].begin_epoch(stage, all[worker] - gone[worker]);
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

bool Rank::take_batch(Stage& stage) {
  if (taken_ == steps_) return go(Phase::join);
  Worker* workers = &stage.workers[id_ * stage.workers_each];
  Worker& worker = workers[turn_];
  if (!worker.take(stage)) return wait_in(stage, Activity::batch);
  batch_rows_ = stage.cursors[id_ * stage.workers_each + (shared_stream_ ? 0 : turn_)].next();
  if (worker.has_batches()) {
    turn_before_ = turn_;
  } else {
    workers[turn_before_].next = worker.next;
  }
  turn_ = worker.next;

  ++taken_;
  updates_now_ = ++accumulated_ == stage.scenario.grad_accum ||
                 (stage.scenario.flush_accum && taken_ == steps_);
  // Join has a collective of its own on every batch, and shadows DDP's, so that one stands for all.
  const bool forward_meets = stage.trains && !stage.joins && (!has_rebuilt_ || stage.syncs_buffers);
  return forward_meets ? go(Phase::rebuild) : compute(stage);
}

bool Rank::compute(Stage& stage) {
  if (batch_rows_ < stage.smallest_batch) {
    Finding finding(FindingId::small_batch, Severity::error);
    finding.with(Fact::step, batches_before_ + taken_)
        .with(Fact::rows, batch_rows_)
        .with(Fact::batches, 1);
    stage.crash(std::move(finding.with(Fact::needs_rows, stage.smallest_batch)),
                span(Activity::crash));
    return false;
  }
  next_ = Phase::sync;
  const Tick ticks = stage.draw(stage.compute_time) + stage.faults.stall();
  stage.queue.wake_after(ticks, id_);
  if (stage.tracer) stage.trace(span(Activity::compute), stage.now(), stage.now() + ticks);
  return false;
}

bool Rank::sync(Stage& stage) {
  if (!stage.trains) {
    return stage.scenario.mode == Mode::eval ? meet(stage, Activity::metrics, Phase::finish_batch)
                                             : go(Phase::finish_batch);
  }
  buffers_due_ = updates_now_ || stage.scenario.sync != Sync::step || stage.joins;
  has_synced_ |= buffers_due_;
  return buffers_due_ ? meet(stage, Activity::gradients, Phase::finish_batch)
                      : go(Phase::finish_batch);
}

bool Rank::finish_batch(Stage& stage) {
  next_ = Phase::take_batch;
  if (!updates_now_) return take_batch(stage);
  accumulated_ = 0;
  ++step_;
  stopping_ = ++updates_ == stage.max_steps;
  if (step_ == stage.checkpoint_step) stage.epochs.note_checkpoint(epoch_, taken_);
  if (stopping_) return go(Phase::join);
  return step_ == stage.kill_step ? halt(stage, Phase::killed) : take_batch(stage);
}

bool Rank::end_epoch(Stage& stage) {
  if (stopping_) return halt(stage, Phase::exited);
  const EpochEnd collective = stage.scenario.epoch_end;
  if (collective == EpochEnd::none) return go(Phase::leave_epoch);
  return meet(stage,
              collective == EpochEnd::barrier ? Activity::barrier : Activity::epoch_allreduce,
              Phase::leave_epoch);
}

bool Rank::leave_epoch(Stage& stage) {
  stage.epochs.leave(epoch_++);
  taken_ = batches_before_ = 0;
  if (epoch_ == stage.scenario.epochs) return halt(stage, Phase::exited);
  // An event of its own, so that a rank with nothing to do cannot run through all the epochs at
  // once.
  next_ = Phase::begin_epoch;
  stage.queue.wake_after(0, id_);
  return false;
}

}  // namespace lockstep
