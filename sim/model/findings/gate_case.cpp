#include "sim/model/findings/gate_case.hpp"

#include <algorithm>

namespace lockstep::inline model {

FindingIds GateCase::missing() const {
  FindingIds ids = expect;
  for (const Finding& finding : judgement.findings) ids.erase(finding.id);
  return ids | (expect_errors - judgement.errors());
}

bool GateCase::passed() const {
  return error.empty() && problem.empty() && judgement.verdict() != Verdict::unknown &&
         (program != "sweep" || judgement.unknown_reasons.empty()) && missing().empty() &&
         unexpected().empty();
}

bool GateResult::has_bad_input() const {
  return std::ranges::any_of(cases, [](const GateCase& gate) { return !gate.error.empty(); });
}

}  // namespace lockstep::inline model
