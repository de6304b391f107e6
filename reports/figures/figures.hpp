// Each function draws a result as HTML sections of bounded size.
#pragma once

#include "reports/html/markup.hpp"
#include "sim/check/plan.hpp"
#include "sim/ring/ring.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::reports {

Markup steps_figure(const Job& job, const check::CheckResult& result);

/// The figure shows the whole run, and a close-up of its end if it hung or crashed.
Markup timeline_figure(const Job& job, const simulate::SimulationResult& result);

Markup chunks_figure(const ring::Ring& ring, const ring::RingResult& result);
Markup rounds_figure(const ring::Ring& ring, const ring::RingResult& result);

/// The rows figure comes before the batches figure, unless some error is not about rows.
Markup pass_figures(const Job& job, const check::CheckResult& result,
                    const check::PlanSelection& selection = {});

}  // namespace lockstep::reports
