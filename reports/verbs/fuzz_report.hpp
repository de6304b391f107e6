#pragma once

#include "fuzz/campaign.hpp"
#include "reports/report.hpp"

namespace lockstep {

Report fuzz_report(const Hunt& hunt, const CampaignResult& result);
Report mutants_report(const MutantsResult& result);

}  // namespace lockstep
