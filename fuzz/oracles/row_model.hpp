// RowModel is a slow, independent reference. It takes the checker's Layout, but handles each row,
// batch and collective singly, and shares no counting code with the checker or the simulator.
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
    std::vector<Batch> batches;  ///< The training loop receives them in this order.
    std::optional<Count> declared_steps;
    bool outruns_length = false;  ///< The trainer stopped at that length, with batches left.
  };

  bool raises = false;
  bool has_lanes = false;  ///< Some stream interleaves several runs of rows.

  /// These four fields describe the first epoch.
  std::vector<Rank> ranks;
  Count unread = 0;
  Count repeated = 0;
  Count max_reads = 0;

  /// `check` should report the same findings, apart from ignored_setting and resume_skips_rows.
  std::map<FindingId, Severity> findings;

  /// The outcome covers all epochs, but ignores restarts, sessions and timing.
  Outcome outcome = Outcome::completed;
  /// These three are sums over all epochs, for a job that gets to its end.
  std::vector<Count> batches_taken;
  Count total_unread = 0;
  Count total_repeated = 0;
};

/// A job of more than about `max_rows` rows, reads or batches throws OverBudget.
RowModel model_rows(const Job& job, Count max_rows = 1'000'000);

}  // namespace lockstep::fuzz
