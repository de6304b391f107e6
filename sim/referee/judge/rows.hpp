// Judges the batches and rows of a script's passes, by the rules and budgets of `check`.
#pragma once

#include <optional>
#include <vector>

#include "sim/referee/judge/comparisons.hpp"
#include "sim/referee/judge/row_tally.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// What other judges need to know of the first training pass.
struct TrainingRows {
  std::optional<Expectation> expected;
  Readers readers;
};

/// Adds to the result's `passes` and conclusions. Its `job` and `outcome` must be set.
TrainingRows judge_rows(const std::vector<ScriptPass>& passes, const AttemptRecord& record,
                        Comparisons& others, ScriptResult& result);

}  // namespace lockstep::referee
