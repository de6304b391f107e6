#pragma once

#include "reports/html/markup.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::reports {

/// Each map gets a section. Selecting a cell shows its findings and the command that repeats it.
Markup heat_figures(const explore::Sweep& sweep, const std::vector<explore::HeatMap>& maps);

}  // namespace lockstep::reports
