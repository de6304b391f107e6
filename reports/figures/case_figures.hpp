#pragma once

#include "reports/html/markup.hpp"
#include "sim/explore/judge_with.hpp"

namespace lockstep::reports {

/// The figures of one case of a gate, a campaign or a piece of advice.
Markup case_figures(const explore::Replay& replay);

}  // namespace lockstep::reports
