// Finds ranks that use one path with nothing to put them in order, whichever of them came first.
#pragma once

#include "sim/referee/record/attempt_record.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

void judge_files(const AttemptRecord& record, Shape shape, Conclusions& conclusions);

}  // namespace lockstep::referee
