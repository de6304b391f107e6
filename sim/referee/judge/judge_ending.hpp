#pragma once

#include "sim/model/findings/judgement.hpp"
#include "sim/referee/record/watch.hpp"

namespace lockstep::referee {

/// Adds the finding about a rank that failed, collectives that do not fit, or ranks that wait for
/// ever, whichever came first. A failure that is not the job's fault gives an unknown reason.
Outcome judge_ending(const Watch& watch, Judgement& judgement);

}  // namespace lockstep::referee
