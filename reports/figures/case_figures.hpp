#pragma once

#include "reports/html/markup.hpp"
#include "sim/model/findings/gate_case.hpp"

namespace lockstep::reports {

/// The pictures of a scenario whose result was not kept, as in a gate or a campaign. Empty for one
/// that is not valid.
Markup case_figures(const Scenario& scenario, Runner runner, const Policy& policy = {},
                    std::optional<Count> seeds = {});

}  // namespace lockstep::reports
