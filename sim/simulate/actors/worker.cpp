#include "sim/simulate/actors/worker.hpp"

#include "sim/simulate/actors/attempt.hpp"

namespace lockstep::simulate {

Span Worker::span(const Attempt& attempt) const {
  Span span = attempt.ranks[rank_].span(Activity::load);
  span.worker = id_ - attempt.first_worker(rank_);
  return span;
}

void Worker::begin_epoch(Attempt& attempt, Count batches) {
  to_take_ = batches;
  if (attempt.scenario.session_counts != SessionCounts::per_worker) return load_if_room(attempt);
  state_ = State::fetching;
  attempt.sessions.fetch_counts(attempt, id_, span(attempt));
}

void Worker::load_if_room(Attempt& attempt) {
  const bool has_room = ready_ < attempt.prefetch || (awaited_ && ready_ == 0);
  if (state_ != State::idle || !has_room || ready_ == to_take_) return;
  state_ = State::loading;
  const Tick ticks = attempt.draw(attempt.read_time) + attempt.faults.stall();
  attempt.queue.wake_after(ticks, id_);
  if (attempt.tracer) attempt.trace(span(attempt), attempt.now(), attempt.now() + ticks);
}

void Worker::wake(Attempt& attempt) {
  if (state_ == State::fetching) {
    if (!attempt.sessions.fetch_counts(attempt, id_, span(attempt))) return;
    state_ = State::idle;
    load_if_room(attempt);
    return attempt.ranks[rank_].worker_has_counts(attempt);
  }
  invariant(state_ == State::loading && ready_ < to_take_, "a worker loads only its own batches");
  state_ = State::idle;
  ++ready_;
  if (awaited_) return attempt.ranks[rank_].resume(attempt);
  load_if_room(attempt);
}

bool Worker::take(Attempt& attempt) {
  awaited_ = ready_ == 0;
  if (!awaited_) {
    --ready_;
    --to_take_;
  }
  load_if_room(attempt);
  return !awaited_;
}

}  // namespace lockstep::simulate
