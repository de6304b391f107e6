// The slow witness. It takes the same Layout as the checker, but handles every row, batch and
// collective one at a time, and shares no counting code with the checker or the simulator.
#pragma once

#include <map>

#include "sim/model/findings/judgement.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::fuzz {

struct RowModel {
  struct Batch {
    Count worker = 0;
    std::vector<Count> rows;
  };
  struct Rank {
    std::vector<Batch> batches;  ///< In the order that the loop takes them.
    std::optional<Count> declared_steps;
  };

  bool raises = false;
  bool has_lanes = false;  ///< Some stream reads several runs side by side.

  /// The first epoch.
  std::vector<Rank> ranks;
  Count unread = 0;
  Count repeated = 0;
  Count max_reads = 0;

  /// Those of `check`, but for what it says of settings.
  std::map<FindingId, Severity> findings;

  /// By the rule that real runs follow, over all epochs. It knows no restarts, sessions or time.
  Outcome outcome = Outcome::completed;
};

/// Throws OverBudget for a job of more than `max_rows` rows, reads or batches.
RowModel model_rows(const Job& job, Count max_rows = 1'000'000);

}  // namespace lockstep::fuzz
