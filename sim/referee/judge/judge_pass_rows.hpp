// Judges the batches and rows of a script's passes, by the rules and budgets of `check`.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sim/referee/judge/row_names.hpp"
#include "sim/referee/record/watch.hpp"
#include "sim/referee/script_job.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// Gives a loader's rows as a job of one rank reads them, if a reference run can tell.
using Reference = std::function<const PassLog*(const LoaderSettings&)>;

struct JudgedRows {
  /// Some training pass gave the ranks different rows.
  bool are_shared_out = false;
  /// Of the first training pass, or else of the first pass.
  std::optional<RowNames> names;
};

/// Adds to the result's `passes`, `gaps` and findings. Its `outcome` must be set.
JudgedRows judge_pass_rows(const ScriptJob& job, const std::vector<ScriptPass>& passes,
                           const Watch& watch, const Reference& reference, ScriptResult& result);

/// The batches in an optimizer step.
Count accumulation_of(const ScriptPass& pass);

}  // namespace lockstep::referee
