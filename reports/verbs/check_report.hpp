#pragma once

#include "reports/html/markup.hpp"
#include "reports/report.hpp"
#include "sim/check/plan.hpp"
#include "sim/check/survey.hpp"

namespace lockstep::reports {

Report check_report(const Job& job, const check::CheckResult& result);
Report plan_report(const Job& job, const check::PlanResult& result);
Report survey_report(const check::Survey& survey);

/// The text of a check, with `middle` before what it assumed, and any `advice` in place of its
/// hints.
std::string check_text(const Job& job, const check::CheckResult& result,
                       std::string_view middle = "", const std::string& advice = "");

/// Likewise its page.
Markup check_html(const Job& job, const check::CheckResult& result,
                  const check::PlanSelection& selection = {}, const Markup& middle = {},
                  const Markup& advice = {});

/// Every field but the scenario.
void write_check(JsonWriter& json, const Job& job, const check::CheckResult& result);

}  // namespace lockstep::reports
