#pragma once

#include "reports/report.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::reports {

Report simulate_report(const Job& job, const simulate::SimulationResult& result);

}  // namespace lockstep::reports
