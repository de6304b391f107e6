#pragma once

#include "fuzz/campaign.hpp"
#include "reports/report.hpp"

namespace lockstep::reports {

Report fuzz_report(const fuzz::FuzzGoal& goal, const fuzz::CampaignResult& result);
Report mutants_report(const fuzz::MutantsResult& result);

}  // namespace lockstep::reports
