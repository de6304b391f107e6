// Every rank's signal matrix: a row for each round and for the closing barrier, a column a peer.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "sim/ring/protocol.hpp"

namespace lockstep::ring {

struct Signal {
  std::int32_t credits = 0;  ///< All that the rank can see.
  std::int32_t unused = 0;   ///< Those that no wait has passed on yet.
};

class Signals {
 public:
  explicit Signals(const RingProtocol& protocol);

  /// Rows count from 0, so the barrier's is rounds().
  Signal& at(Count rank, Count row, Count peer) {
    if (row == rounds_) return usual_[rank * width_ + rounds_ + peer];
    return peer == upstream_[rank] ? usual_[rank * width_ + row] : stray_[{rank, row, peer}];
  }

  /// What a rank does as it leaves a call. Gives a credit that was erased before its use, if any.
  std::optional<RingSignal> reset(Count rank, SignalReset how);

  void list_those_set(RingRun& run);

 private:
  template <class Visit>
  void for_each(Count rank, Visit visit);

  Count rounds_;
  Count width_;

  // A ring uses one column of each round's row. Whole matrices would take world_size cubed.
  std::vector<Count> upstream_;
  std::vector<Signal> usual_;
  std::map<std::tuple<Count, Count, Count>, Signal> stray_;
};

}  // namespace lockstep::ring
