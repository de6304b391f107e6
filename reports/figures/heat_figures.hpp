#pragma once

#include "reports/html/markup.hpp"
#include "sim/sweep/sweep.hpp"

namespace lockstep {

/// A section for each map. A cell that is picked shows its findings and the command that repeats
/// it.
Markup heat_figures(const Sweep& sweep, const std::vector<HeatMap>& maps);

}  // namespace lockstep
