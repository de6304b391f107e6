// Turns what was watched into a script's outcome and findings. rows/ judges its rows.
#pragma once

#include <vector>

#include "sim/referee/attempt.hpp"
#include "sim/referee/record/script_pass.hpp"
#include "sim/referee/script_job.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// Sets the outcome, and adds the findings about collectives, batch counts and weights.
void judge_attempt(const ScriptJob& job, const Attempt& attempt,
                   const std::vector<ScriptPass>& passes, ScriptResult& result);

/// The same for one start of a restarted job. Returns whether it ran to its end, or to its kill.
bool judge_restart(const ScriptJob& job, const Attempt& attempt, ScriptResult& result);

/// Adds what only a whole, uninterrupted job can show. Its passes must be in the result.
void judge_whole_job(const Attempt& attempt, bool rows_are_shared_out, ScriptResult& result);

void judge_cutoff(Cutoff cutoff, const ScriptJob& job, ScriptResult& result);

/// Moves unequal steps before the hang, and a small batch before the crash.
void put_causes_first(Judgement& judgement);

}  // namespace lockstep::referee
