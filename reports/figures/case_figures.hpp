#pragma once

#include "reports/html/markup.hpp"
#include "sim/model/findings/gate_case.hpp"

namespace lockstep::reports {

/// This function judges the scenario again to draw it. An invalid scenario gives no figures.
Markup case_figures(const Scenario& scenario, Runner runner, const Policy& policy = {},
                    std::optional<Count> seeds = {});

}  // namespace lockstep::reports
