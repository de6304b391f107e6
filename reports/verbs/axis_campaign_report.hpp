#pragma once

#include <string>

#include "fuzz/axes/axis_campaign.hpp"
#include "reports/report.hpp"

namespace lockstep::reports {

/// `subject` says what was tested, as in "the script train.py".
Report axis_campaign_report(const std::string& subject, const fuzz::AxisGoal& goal,
                            const fuzz::AxisResult& result);

}  // namespace lockstep::reports
