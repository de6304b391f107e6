#include "sim/actors/worker.hpp"

#include "sim/actors/stage.hpp"

namespace lockstep {

Span Worker::span(const Stage& stage) const {
  Span span = stage.ranks[rank_].span(Activity::load);
  span.worker = id_ - stage.first_worker(rank_);
  return span;
}

void Worker::begin_epoch(Stage& stage, Count batches) {
  to_take_ = batches;
  if (stage.scenario.session_counts != SessionCounts::per_worker) return load_if_room(stage);
  state_ = State::fetching;
  stage.sessions.fetch_counts(stage, id_, span(stage));
}

void Worker::load_if_room(Stage& stage) {
  const bool has_room = ready_ < stage.prefetch || (awaited_ && ready_ == 0);
  if (state_ != State::idle || !has_room || ready_ == to_take_) return;
  state_ = State::loading;
  const Tick ticks = stage.draw(stage.read_time) + stage.faults.stall();
  stage.queue.wake_after(ticks, id_);
  if (stage.tracer) stage.trace(span(stage), stage.now(), stage.now() + ticks);
}

void Worker::wake(Stage& stage) {
  if (state_ == State::fetching) {
    if (!stage.sessions.fetch_counts(stage, id_, span(stage))) return;
    state_ = State::idle;
    load_if_room(stage);
    return stage.ranks[rank_].worker_has_counts(stage);
  }
  state_ = State::idle;
  ++ready_;
  if (awaited_) return stage.ranks[rank_].resume(stage);
  load_if_room(stage);
}

bool Worker::take(Stage& stage) {
  awaited_ = ready_ == 0;
  if (!awaited_) {
    --ready_;
    --to_take_;
  }
  load_if_room(stage);
  return !awaited_;
}

}  // namespace lockstep
