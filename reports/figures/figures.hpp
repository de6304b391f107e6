// The pictures of results. Each is one or more sections, of bounded size.
#pragma once

#include "reports/html/markup.hpp"
#include "sim/check/plan.hpp"
#include "sim/ring/ring.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep {

Markup steps_figure(const Job& job, const CheckResult& result);

/// The whole run, and its last steps from close up.
Markup timeline_figure(const Job& job, const SimulationResult& result);

Markup chunks_figure(const Ring& ring, const RingResult& result);
Markup rounds_figure(const Ring& ring, const RingResult& result);

/// Steps and rows, with whichever shows an error first.
Markup pass_figures(const Job& job, const CheckResult& result, const PlanSelection& selection = {});

}  // namespace lockstep
