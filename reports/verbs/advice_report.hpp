#pragma once

#include "reports/report.hpp"
#include "sim/advise/advise.hpp"

namespace lockstep {

Report advice_report(const Job& job, const Advice& advice);

/// A check whose text ends with the best option, and the best that keeps the loader or holds for
/// every row count, if that one does not.
Report advised_check_report(const Job& job, const CheckResult& result, const Advice& advice);

}  // namespace lockstep
