#pragma once

#include "reports/report.hpp"
#include "sim/explore/advise/hints.hpp"
#include "sim/explore/judge_with.hpp"
#include "sim/model/findings/gate_case.hpp"

namespace lockstep::reports {

std::string gate_headline(const GateResult& result);

/// The work on a case that only some forms of the report need.
struct CaseExtras {
  explore::Hints (*hints_of)(const GateCase&);
  explore::Replay (*replay_of)(const GateCase&);
};

Report gate_report(const GateResult& result, const CaseExtras& extras);

}  // namespace lockstep::reports
