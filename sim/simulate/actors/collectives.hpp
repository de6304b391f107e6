// The process group. Collectives block, so at most one is open at a time.
#pragma once

#include "sim/model/loops/trace.hpp"
#include "sim/simulate/engine/event_queue.hpp"
#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::simulate {

class Collectives {
 public:
  Collectives(Count ranks, Tick timeout) : ranks_(ranks), timeout_(timeout) {}

  /// Blocks a rank in a collective. A rank in DDP's Join counts as present in any collective.
  void arrive(const Call& call, Tick now) {
    invariant(present_++ < ranks_, "a rank enters a collective once");
    if (call.what == Activity::join) {
      ++joined_;
    } else if (present_ - joined_ == 1) {
      open_ = call;
      deadline_ = now + timeout_;
    } else {
      mismatched_ |= !call.pairs_with(open_);
      mixes_epochs_ |= call.epoch != open_.epoch;
    }
  }

  /// Whether every rank has arrived, and in the same collective.
  bool complete() const { return present_ == ranks_ && !mismatched_; }

  bool mismatched() const { return mismatched_; }

  /// Whether the open collective averages values from different epochs.
  bool drifts() const { return mixes_epochs_ && kMixesValues.contains(open_.what); }

  /// The time at which the longest-waiting rank times out.
  Tick deadline() const { return deadline_; }

  /// Ends a complete collective. Returns true if Join itself ends; otherwise joined ranks stay.
  bool release() {
    invariant(complete(), "a collective ends only when every rank is in it");
    const bool all_joined = joined_ == ranks_;
    if (all_joined) joined_ = 0;
    present_ = joined_;
    mixes_epochs_ = false;
    deadline_ = EventQueue::kNever;
    return all_joined;
  }

 private:
  Count ranks_;
  Tick timeout_;
  Count present_ = 0;
  Count joined_ = 0;
  Call open_;
  Tick deadline_ = EventQueue::kNever;
  bool mismatched_ = false;
  bool mixes_epochs_ = false;
};

}  // namespace lockstep::simulate
