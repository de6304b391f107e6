// Compares the rows that a restarted job trained on with those of an uninterrupted run.
#pragma once

#include <span>
#include <vector>

#include "sim/referee/attempt.hpp"
#include "sim/referee/judge/row_names.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// `starts` are the attempt that was killed first, and each restart. Sets the result's `resume`,
/// and adds to its `gaps` and findings.
void judge_resume(const Attempt& uninterrupted, std::span<const Attempt> starts,
                  const RowNames& names, ScriptResult& result);

}  // namespace lockstep::referee
