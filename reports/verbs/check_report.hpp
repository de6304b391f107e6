#pragma once

#include "reports/html/markup.hpp"
#include "reports/report.hpp"
#include "sim/check/plan.hpp"
#include "sim/check/survey.hpp"
#include "sim/explore/advise/hints.hpp"

namespace lockstep::reports {

Report check_report(const Job& job, const check::CheckResult& result,
                    const explore::LazyHints& hints);
Report plan_report(const Job& job, const check::PlanResult& result,
                   const explore::LazyHints& hints);
Report survey_report(const check::Survey& survey);

/// In both forms, `middle` goes before the assumptions, and any `advice` replaces the hints.
std::string check_text(const Job& job, const check::CheckResult& result,
                       const explore::LazyHints& hints, std::string_view middle = "",
                       const std::string& advice = "");

Markup check_html(const Job& job, const check::CheckResult& result, const explore::LazyHints& hints,
                  const check::PlanSelection& selection = {}, const Markup& middle = {},
                  const Markup& advice = {});

/// This function writes every JSON field of a check except the scenario.
void write_check(JsonWriter& json, const Job& job, const check::CheckResult& result);

}  // namespace lockstep::reports
