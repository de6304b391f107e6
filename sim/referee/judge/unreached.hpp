// Lists the collectives of the user's training code that no rank reached.
#pragma once

#include "sim/referee/record/attempt_record.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

void judge_unreached(const AttemptRecord& record, Conclusions& conclusions);

}  // namespace lockstep::referee
