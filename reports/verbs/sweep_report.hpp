#pragma once

#include "reports/report.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::reports {

Report sweep_report(const explore::Sweep& sweep, const explore::SweepResult& result);

std::string sweep_text(const explore::Sweep& sweep, const explore::Tally& tally);

std::string sweep_html(const explore::Sweep& sweep, const explore::SweepResult& result);

}  // namespace lockstep::reports
