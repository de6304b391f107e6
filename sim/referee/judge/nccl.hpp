// What NCCL would not survive, though gloo has. The probe itself raises for a call that it refuses.
#pragma once

#include "sim/referee/record/attempt_record.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// Returns how the job would really end, given that it ended with `outcome` here.
Outcome judge_by_nccl(const AttemptRecord& record, Shape shape, Outcome outcome,
                      Conclusions& conclusions);

}  // namespace lockstep::referee
