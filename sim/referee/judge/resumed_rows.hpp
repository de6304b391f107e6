// Whether a restarted job trained on the rows of an uninterrupted one.
#pragma once

#include "sim/referee/judge/history.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// `fresh_runs_agree` if the attempt that was killed had the uninterrupted run's very batches.
ResumeResult judge_resumed_rows(const History& uninterrupted, const History& restarted,
                                const Expectation& expected, bool fresh_runs_agree,
                                Conclusions& conclusions);

}  // namespace lockstep::referee
