// The row-by-row model of restarts: it counts each training of each row, and rolls the counts back.
#pragma once

#include <optional>
#include <vector>

#include "sim/model/loaders/job.hpp"

namespace lockstep::fuzz {

/// Totals over the work that no restart rolled back.
struct RestartModel {
  std::vector<Count> resumed_from;  ///< The optimizer step of each restart's checkpoint.
  std::vector<Count> batches_taken;
  Count unread = 0;
  Count repeated = 0;
};

/// Models the checkpoint rules `step-count` and `consumed`, for a job that runs its epochs in full
/// and has equal batch counts on all ranks. Returns nothing for any other. May throw OverBudget.
std::optional<RestartModel> model_restarts(const Job& job, Count max_rows);

}  // namespace lockstep::fuzz
