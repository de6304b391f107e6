#pragma once

#include "reports/report.hpp"
#include "sim/explore/advise/advise.hpp"

namespace lockstep::reports {

Report advice_report(const Job& job, const explore::Advice& advice);

/// A check whose text ends with the best option, and the best that keeps the loader or holds for
/// every row count, if that one does not.
Report advised_check_report(const Job& job, const check::CheckResult& result,
                            const explore::Advice& advice);

}  // namespace lockstep::reports
