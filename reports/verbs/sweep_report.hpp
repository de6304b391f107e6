#pragma once

#include "reports/report.hpp"
#include "sim/sweep/sweep.hpp"

namespace lockstep {

Report sweep_report(const Sweep& sweep, const SweepResult& result);

std::string sweep_text(const Sweep& sweep, const Tally& tally);

/// With heat maps, if the result has them.
std::string sweep_html(const Sweep& sweep, const SweepResult& result);

}  // namespace lockstep
