#pragma once

#include "reports/report.hpp"
#include "sim/explore/advise/hints.hpp"
#include "sim/model/findings/gate_case.hpp"

namespace lockstep::reports {

std::string gate_headline(const GateResult& result);

using GateHints = std::function<explore::Hints(const GateCase&)>;

Report gate_report(const GateResult& result, const GateHints& hints_of);

}  // namespace lockstep::reports
