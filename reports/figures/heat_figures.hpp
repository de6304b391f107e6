#pragma once

#include "reports/html/markup.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::reports {

/// A section for each map. A cell that is picked shows its findings and the command that repeats
/// it.
Markup heat_figures(const explore::Sweep& sweep, const std::vector<explore::HeatMap>& maps);

}  // namespace lockstep::reports
