#pragma once

#include "reports/html/markup.hpp"
#include "sim/explain/explanation.hpp"

namespace lockstep::reports {

/// Draws a box for each set of ranks, and an arrow to each set that it waits for.
Markup waits_figure(const explain::ExplainedAttempt& attempt);

}  // namespace lockstep::reports
