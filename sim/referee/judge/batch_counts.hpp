#pragma once

#include <vector>

#include "sim/model/findings/judgement.hpp"
#include "sim/referee/record/attempt_record.hpp"
#include "sim/referee/record/script_pass.hpp"

namespace lockstep::referee {

/// Compares the ranks' batch counts. Where they explain a hang, that is the finding that comes
/// first. Returns the outcome, which becomes `drifted` if collectives paired different epochs.
Outcome judge_batch_counts(const std::vector<ScriptPass>& passes, const AttemptRecord& record,
                           Outcome outcome, Judgement& judgement);

/// Gives the batch of a finding the number that it has when the pass is not shortened.
void name_real_batch(const ScriptPass& pass, Finding& finding);

}  // namespace lockstep::referee
