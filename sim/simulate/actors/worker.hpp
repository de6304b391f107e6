// A loader worker: it fetches row counts if that is its job, then loads batches ahead of its rank.
#pragma once

#include <cstdint>

#include "sim/simulate/engine/event_queue.hpp"
#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::simulate {

struct Attempt;

class Worker {
 public:
  Worker(ActorId id, ActorId rank) : id_(id), rank_(rank) {}

  /// It has so many batches to load for its rank.
  void begin_epoch(Attempt& attempt, Count batches);

  /// Its wait has ended.
  void wake(Attempt& attempt);

  /// Hands the rank a batch if one is ready. If not, it will wake the rank when one is.
  bool take(Attempt& attempt);

  bool has_batches() const { return to_take_ > 0; }

  /// The rank's next worker that has batches, in turn.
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
