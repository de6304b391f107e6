#pragma once

#include "reports/report.hpp"
#include "sim/gate/gate.hpp"

namespace lockstep {

Report gate_report(const GateResult& result);

}  // namespace lockstep
