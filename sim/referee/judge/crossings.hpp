// Finds reductions that fit in shape, and mix unrelated values.
#pragma once

#include "sim/referee/record/attempt_record.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

void judge_crossings(const AttemptRecord& record, Conclusions& conclusions);

}  // namespace lockstep::referee
