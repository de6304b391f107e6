// A DataLoader worker. It may first fetch row counts, and then loads batches ahead of its rank.
#pragma once

#include <cstdint>

#include "sim/simulate/engine/event_queue.hpp"
#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::simulate {

struct Attempt;

class Worker {
 public:
  Worker(ActorId id, ActorId rank) : id_(id), rank_(rank) {}

  /// Starts an epoch in which the worker loads `batches` batches.
  void begin_epoch(Attempt& attempt, Count batches);

  /// Continues the worker after a fetch or a load.
  void wake(Attempt& attempt);

  /// Gives the rank a batch and returns true, or else wakes the rank later, when one is ready.
  bool take(Attempt& attempt);

  bool has_batches() const { return to_take_ > 0; }

  /// The next worker in the rank's round-robin that still has batches.
  std::uint16_t next = 0;

 private:
  enum class State : std::uint8_t { idle, fetching, loading };

  void load_if_room(Attempt& attempt);
  Span span(const Attempt& attempt) const;

  State state_ = State::idle;
  bool awaited_ = false;
  ActorId id_;
  ActorId rank_;
  std::int32_t ready_ = 0;
  Count to_take_ = 0;
};

}  // namespace lockstep::simulate
