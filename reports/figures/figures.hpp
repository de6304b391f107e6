// The pictures of results. Each is one or more sections, of bounded size.
#pragma once

#include "reports/html/markup.hpp"
#include "sim/check/plan.hpp"
#include "sim/ring/ring.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::reports {

Markup steps_figure(const Job& job, const check::CheckResult& result);

/// The whole run, and its last steps from close up.
Markup timeline_figure(const Job& job, const simulate::SimulationResult& result);

Markup chunks_figure(const ring::Ring& ring, const ring::RingResult& result);
Markup rounds_figure(const ring::Ring& ring, const ring::RingResult& result);

/// Steps and rows, with whichever shows an error first.
Markup pass_figures(const Job& job, const check::CheckResult& result,
                    const check::PlanSelection& selection = {});

}  // namespace lockstep::reports
