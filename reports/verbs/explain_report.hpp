#pragma once

#include "reports/report.hpp"
#include "sim/explain/prediction.hpp"
#include "sim/explore/advise/advise.hpp"

namespace lockstep::reports {

/// The scenario that was given with the logs, and what `check` made of it.
struct CheckedJob {
  const Job& job;
  explain::Prediction prediction;
  explore::Advice advice;
};

Report explain_report(const explain::Explanation& explanation, const CheckedJob* checked = nullptr);

}  // namespace lockstep::reports
