// The parts that the reports of several verbs share.
#pragma once

#include "reports/report.hpp"
#include "reports/wording/assumptions.hpp"
#include "reports/wording/findings.hpp"
#include "reports/wording/words.hpp"
#include "sim/advise/hints.hpp"

namespace lockstep {

// Each section of text begins with a blank line, and is empty if it has nothing to say.

std::string findings_text(const Judgement& judgement, const Scenario& scenario);
std::string assumptions_text(const Assumptions& assumed);
std::string hints_text(const Scenario& scenario, const Hints& hints);

/// `verdict`, `findings` and, where there are any, `doubts`.
void write_judgement(JsonWriter& json, const Judgement& judgement, const Scenario& scenario);
void write_assumptions(JsonWriter& json, const Assumptions& assumed);
void write_scenario(JsonWriter& json, const Scenario& scenario);
void write_ranks(JsonWriter& json, const RankSet& ranks);
void write_rows(JsonWriter& json, const SourceRows& rows);

/// The one case of a report whose `text` begins with its verdict. Only a safe one passes.
std::vector<Case> single_case(const Judgement& judgement, const std::string& text);

}  // namespace lockstep
