#pragma once

#include "reports/report.hpp"
#include "sim/model/findings/gate_case.hpp"

namespace lockstep::reports {

Report gate_report(const GateResult& result);

}  // namespace lockstep::reports
