#pragma once

#include "fuzz/campaign.hpp"
#include "reports/report.hpp"
#include "sim/explore/judge_with.hpp"

namespace lockstep::reports {

using FailureReplay = explore::Replay (*)(const fuzz::FuzzGoal&, const fuzz::Failure&);

Report fuzz_report(const fuzz::FuzzGoal& goal, const fuzz::CampaignResult& result,
                   FailureReplay replay_of);
Report mutants_report(const fuzz::MutantsResult& result, FailureReplay replay_of);

}  // namespace lockstep::reports
