// How an attempt ended: with a rank that failed, collectives that do not fit, ranks that wait for
// ever, or well. `run` and `explain` share this judge.
#pragma once

#include "sim/referee/record/attempt_record.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// Adds the finding about whatever went wrong first. A failure that is not the job's fault gives an
/// unknown reason.
Outcome judge_ending(const AttemptRecord& record, Conclusions& conclusions);

/// The operation that a rank waits in, or was in when its peer left. It may be null.
const Operation* stuck_in(const AttemptRecord& record, Count rank);

/// What the rehearsal has made smaller ("model", "pass" or "world"), if this failure may be over
/// that.
std::string size_behind(const AttemptRecord& record, const Failure& failure);

}  // namespace lockstep::referee
