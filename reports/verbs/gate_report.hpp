#pragma once

#include "reports/report.hpp"
#include "sim/model/findings/gate_case.hpp"

namespace lockstep::reports {

std::string gate_headline(const GateResult& result);

Report gate_report(const GateResult& result);

}  // namespace lockstep::reports
