#pragma once

#include "reports/report.hpp"
#include "sim/explore/advise/hints.hpp"
#include "sim/explore/advise/way_out.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::reports {

/// What to try next. Each takes work, so it is called only for a form that shows it.
struct SimulationHelp {
  explore::LazyHints hints;
  std::function<explore::WayOut()> way_out;
};

Report simulate_report(const Job& job, const simulate::SimulationResult& result,
                       const SimulationHelp& help);

}  // namespace lockstep::reports
