#pragma once

#include <memory>
#include <vector>

#include "sim/check/judge_collectives.hpp"
#include "sim/check/ledger/epochs.hpp"

namespace lockstep::check {

/// Takes the ranks of one attempt through their epochs, a whole epoch at a time, and tells the
/// ledger where they are. No rank waits for another within an epoch.
class AttemptWalk {
 public:
  /// The optimizer steps at which the attempt starts, last saves, and is killed.
  struct Steps {
    Count start = 0;
    Count checkpoint = 0;
    Count kill = 0;
  };

  AttemptWalk(const Job& job, Epochs& ledger, Steps steps, Budget& budget);

  const std::vector<EpochGroup>& epochs() const { return epochs_; }

  /// The batches of the first epoch that were done before the attempt.
  Count batches_done() const { return plans_.front()->from().batches_done(); }

  bool is_killed() const { return is_killed_; }
  bool is_killed(Count rank) const { return ranks_[rank].state == State::killed; }
  bool stalls() const { return stalls_; }

  /// Whether a rank raises on a small batch, or goes round its data for ever.
  bool crashes() const { return crashes_; }
  std::string_view loader_error() const { return loader_error_; }

  Count taken(Count rank, Count epoch) const {
    const Rank& own = ranks_[rank];
    return own.epoch == epoch ? own.taken : own.epoch > epoch ? kMaxCount : 0;
  }

 private:
  enum class State { running, killed, ended };

  struct Rank {
    State state = State::running;
    Count epoch = 0;
    Count taken = 0;
    Count step = 0;     ///< The job's optimizer steps, for checkpoints.
    Count updates = 0;  ///< The rank's own, for max_steps. Under Join they may be fewer.
    Count epochs = 0;   ///< The epochs that it runs, by its first length.

    friend bool operator==(const Rank&, const Rank&) = default;
  };

  Count walk_epoch(const EpochPlan& plan, Count epoch);
  Rank after_epoch(Rank rank, const EpochPlan& plan, const RankGroup& group);

  const Job& job_;
  Epochs& ledger_;
  Steps steps_;
  std::vector<Rank> ranks_;
  std::vector<std::shared_ptr<const EpochPlan>> plans_;
  std::vector<EpochGroup> epochs_;
  std::string_view loader_error_;
  bool is_killed_ = false;
  bool stalls_ = false;
  bool crashes_ = false;
};

}  // namespace lockstep::check
