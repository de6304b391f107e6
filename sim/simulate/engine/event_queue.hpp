// Wakes actors in time order, and first come, first served when times are equal.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <queue>
#include <vector>

#include "sim/base/invariant.hpp"
#include "sim/simulate/engine/time.hpp"

namespace lockstep::simulate {

using ActorId = std::uint32_t;

/// A timing wheel with a slot per tick holds the near events, and a heap holds the rest. An actor
/// has at most one wake-up at a time, so each slot is a linked list of actors.
class EventQueue {
 public:
  static constexpr Tick kNever = Tick{1} << 62;

  EventQueue(std::size_t actors, Tick now) : links_(kSlots + actors), now_(now) {}

  Tick now() const { return now_; }

  void wake_after(Tick delay, ActorId actor) {
    invariant(delay >= 0, "time runs forward");
    if (delay >= static_cast<Tick>(kSlots)) return far_.push({now_ + delay, far_count_++, actor});
    const std::size_t index = static_cast<std::size_t>(now_ + delay) % kSlots;
    std::uint64_t& word = filled_[index / 64];
    // A CPU cannot predict whether the slot is filled, so a mask takes the place of a branch.
    const std::size_t if_filled = -(word >> index % 64 & 1);
    links_[index + (if_filled & (kSlots + last_[index] - index))] = actor;
    last_[index] = actor;
    word |= std::uint64_t{1} << index % 64;
    filled_words_ |= std::uint64_t{1} << index / 64;
  }

  /// Returns kNever if the queue is empty.
  Tick next_time() const {
    return far_.empty() ? next_near() : std::min(next_near(), far_.top().time);
  }

  /// Moves on to `time`, which must be next_time(), and gives the actor that wakes.
  ActorId pop(Tick time) {
    now_ = time;
    if (!far_.empty() && far_.top().time == time) {
      const ActorId actor = far_.top().actor;
      far_.pop();
      return actor;
    }
    const std::size_t index = static_cast<std::size_t>(time) % kSlots;
    const ActorId actor = links_[index];
    links_[index] = links_[kSlots + actor];
    std::uint64_t& word = filled_[index / 64];
    word &= ~(std::uint64_t{actor == last_[index]} << index % 64);
    filled_words_ &= ~(std::uint64_t{word == 0} << index / 64);
    return actor;
  }

 private:
  static constexpr std::size_t kSlots = 64 * 64;

  struct FarEvent {
    Tick time = 0;
    Count order = 0;
    ActorId actor = 0;

    bool operator<(const FarEvent& other) const {
      return time != other.time ? time > other.time : order > other.order;
    }
  };

  Tick next_near() const {
    const std::size_t here = static_cast<std::size_t>(now_) % kSlots;
    if (const std::uint64_t ahead = filled_[here / 64] >> here % 64)
      return now_ + std::countr_zero(ahead);
    if (filled_words_ == 0) return kNever;
    const std::size_t after = here / 64 + 1;
    const std::size_t word =
        (after + std::countr_zero(std::rotr(filled_words_, static_cast<int>(after)))) % 64;
    return now_ + static_cast<Tick>((word * 64 + std::countr_zero(filled_[word]) - here) % kSlots);
  }

  // The first actor of each slot, and then the actor that follows each actor. Like `last_`, an
  // entry is valid only while its slot's bit in `filled_` is set.
  std::vector<ActorId> links_;
  std::array<ActorId, kSlots> last_{};
  std::array<std::uint64_t, kSlots / 64> filled_{};
  std::uint64_t filled_words_ = 0;
  std::priority_queue<FarEvent> far_;
  Count far_count_ = 0;
  Tick now_;
};

}  // namespace lockstep::simulate
