// The rows that a job trained on, pass by pass and step by step.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "sim/referee/judge/epochs.hpp"
#include "sim/referee/judge/row_names.hpp"
#include "sim/referee/record/attempt_record.hpp"

namespace lockstep::referee {

/// One attempt at a job.
struct Played {
  const AttemptRecord& record;
  std::span<const ScriptPass> passes;
};

struct TrainedPass {
  EpochPart part() const;

  EpochPart shape;  ///< It has no rows.
  std::map<Count, std::vector<Count>> by_step;
  Place place;
  bool draws = false;             ///< Fetching a batch draws random numbers.
  std::optional<Count> gap_step;  ///< The step that follows the missing middle of a short pass.
};

struct History {
  /// Where there is no loader, each rank's input to a step counts as one row.
  void add(const Played& attempt, const RowNames& names, Count first_step, bool lags);
  /// Forgets what was trained on after so many optimizer steps.
  void roll_back(Count steps);
  std::vector<EpochPart> parts() const;
  std::vector<Count> rows() const { return rows_of(parts()); }

  std::vector<TrainedPass> passes;
  bool counts_batches = false;
};

}  // namespace lockstep::referee
