#pragma once

#include "reports/report.hpp"
#include "sim/explore/advise/advise.hpp"
#include "sim/explore/advise/hints.hpp"

namespace lockstep::reports {

Report advice_report(const Job& job, const explore::Advice& advice,
                     const explore::LazyHints& hints);

/// This check report ends with fixes. Its text shows the best one, the best that keeps the loader,
/// and the best that holds for every row count.
Report advised_check_report(const Job& job, const check::CheckResult& result,
                            const explore::Advice& advice, const explore::LazyHints& hints);

}  // namespace lockstep::reports
