// Gives one attempt to each judge that needs no other run.
#pragma once

#include "sim/referee/attempt.hpp"
#include "sim/referee/judge/weights.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// Adds the findings about collectives, batch counts and files. Returns how the attempt ended.
Outcome judge_attempt(const Attempt& attempt, ScriptResult& result);

/// Adds what an uninterrupted attempt says about the job as a whole. Its `outcome` must be set.
void describe_job(const Attempt& attempt, ScriptResult& result);

void judge_cutoff(Cutoff cutoff, const ScriptJob& job, Conclusions& conclusions);

}  // namespace lockstep::referee
