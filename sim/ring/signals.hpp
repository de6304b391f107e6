// Each rank's signal matrix has a row per round, a row for the barrier, and a column per peer.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "sim/ring/protocol.hpp"

namespace lockstep::ring {

struct Signal {
  std::int32_t credits = 0;  ///< The credits that the rank can see.
  std::int32_t unused = 0;   ///< The credits that no wait has used yet.
};

class Signals {
 public:
  explicit Signals(const RingProtocol& protocol);

  /// Rows count from 0, so the closing barrier's row is rounds().
  Signal& at(Count rank, Count row, Count peer) {
    if (row == rounds_) return usual_[rank * width_ + rounds_ + peer];
    return peer == upstream_[rank] ? usual_[rank * width_ + row] : stray_[{rank, row, peer}];
  }

  /// Resets a rank's signals as it leaves a call. Returns an unused credit that was erased, if any.
  std::optional<RingSignal> reset(Count rank, SignalReset how);

  void list_those_set(RingRun& run);

 private:
  template <class Visit>
  void for_each(Count rank, Visit visit);

  Count rounds_;
  Count width_;

  // A ring uses one column of each round's row. Full matrices would need world_size^3 cells.
  std::vector<Count> upstream_;
  std::vector<Signal> usual_;
  std::map<std::tuple<Count, Count, Count>, Signal> stray_;
};

}  // namespace lockstep::ring
