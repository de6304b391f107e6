#pragma once

#include "reports/report.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep {

Report simulate_report(const Job& job, const SimulationResult& result);

}  // namespace lockstep
