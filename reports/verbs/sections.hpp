// The parts that the reports of several verbs share.
#pragma once

#include "reports/messages/assumptions.hpp"
#include "reports/messages/findings.hpp"
#include "reports/messages/words.hpp"
#include "reports/report.hpp"
#include "sim/explore/advise/hints.hpp"

namespace lockstep::reports {

// Each section of text begins with a blank line, and is empty if it has nothing to say.

std::string findings_text(const Judgement& judgement, const Scenario& scenario);
std::string assumptions_text(const Assumptions& assumed);
std::string hints_text(const Scenario& scenario, const explore::Hints& hints);

/// `verdict`, `findings` and, where there are any, `doubts`.
void write_judgement(JsonWriter& json, const Judgement& judgement, const Scenario& scenario);
void write_assumptions(JsonWriter& json, const Assumptions& assumed);
void write_scenario(JsonWriter& json, const Scenario& scenario);
void write_ranks(JsonWriter& json, const RankSet& ranks);
void write_rows(JsonWriter& json, const SourceRows& rows);

/// The one case of a report whose `text` begins with its verdict. Only a safe one passes.
std::vector<Case> single_case(const Judgement& judgement, const std::string& text);

}  // namespace lockstep::reports
