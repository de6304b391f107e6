// Finds ranks that use one path with nothing to put them in order, whichever of them came first.
#pragma once

#include "sim/referee/record/attempt_record.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

void judge_files(const AttemptRecord& record, Shape shape, Conclusions& conclusions);

/// Makes a crash on one of a race's two lines a part of that race's finding. Apply the policy
/// first: an allowed race hides no crash.
void fold_crash_into_race(Judgement& judgement);

}  // namespace lockstep::referee
