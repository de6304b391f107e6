// Follows a job through its restarts by arithmetic. The ledger is the simulator's own. In place of
// events, each rank's place at a checkpoint and at a kill is worked out from its batch counts.
#pragma once

#include <optional>
#include <vector>

#include "sim/check/judge_collectives.hpp"

namespace lockstep::check {

struct RestartRecord {
  Count killed_after = 0;  ///< This and `resumed_from` count optimizer steps.
  Count resumed_from = 0;
  JobShape shape;
  bool by_fault = false;
};

struct History {
  std::vector<RestartRecord> restarts;
  Count most_unread = 0;  ///< This and the next are of the worst epoch.
  Count most_repeated = 0;
};

/// Adds the findings of the restarted job. Returns nothing if they depend on timing or on chance.
std::optional<History> follow_restarts(const Job& job, CollectiveJudge& collectives, Budget& budget,
                                       Judgement& judgement);

/// The warning for a job that ends before this restart, counted from 1.
Finding unreached_restart(Count restart);

/// The error for a restart, counted from 1, whose checkpoint names a session that has expired.
Finding expired_at_restore(Count restart);

}  // namespace lockstep::check
