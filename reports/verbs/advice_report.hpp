#pragma once

#include "reports/html/markup.hpp"
#include "reports/report.hpp"
#include "sim/explore/advise/advise.hpp"
#include "sim/explore/advise/hints.hpp"
#include "sim/explore/judge_with.hpp"

namespace lockstep::reports {

Report advice_report(const Job& job, const explore::Advice& advice, const explore::LazyHints& hints,
                     const explore::Replay& replay);

/// This check report ends with fixes. Its text shows the best one, the best that keeps the loader,
/// and the best that holds for every row count.
Report advised_check_report(const Job& job, const check::CheckResult& result,
                            const explore::Advice& advice, const explore::LazyHints& hints);

/// These give the fixes alone, for the end of another report.
std::string fixes_text(const Job& job, const explore::Advice& advice);
Markup fixes_html(const Job& job, const explore::Advice& advice);
void write_fixes(JsonWriter& json, const Job& job, const explore::Advice& advice);

}  // namespace lockstep::reports
