#pragma once

#include <vector>

#include "sim/model/findings/judgement.hpp"
#include "sim/referee/record/script_pass.hpp"
#include "sim/referee/record/watch.hpp"

namespace lockstep::referee {

/// Compares the ranks' batch counts. Where they explain a hang, that is the finding that comes
/// first. Returns the outcome, which becomes `drifted` if collectives paired different epochs.
Outcome judge_pass_steps(const std::vector<ScriptPass>& passes, const Watch& watch, Outcome outcome,
                         Judgement& judgement);

}  // namespace lockstep::referee
