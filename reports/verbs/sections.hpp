// The reports of several verbs share these sections.
#pragma once

#include "reports/messages/assumptions.hpp"
#include "reports/messages/findings.hpp"
#include "reports/messages/words.hpp"
#include "reports/report.hpp"
#include "sim/explore/advise/hints.hpp"

namespace lockstep::reports {

// Each text section begins with a blank line, unless it is empty.

/// `more` gives the text that follows a finding's message.
std::string findings_text(const Judgement& judgement, const Scenario& scenario,
                          const std::function<std::string(const Finding&)>& more = {});
std::string assumptions_text(const Assumptions& assumed);
std::string hints_text(const Scenario& scenario, const explore::Hints& hints);

/// This function writes `verdict` and `findings`, and any `shuffle` and `doubts` (unknown reasons).
/// `more` writes further fields of a finding.
void write_judgement(JsonWriter& json, const Judgement& judgement, const Scenario& scenario,
                     const std::function<void(const Finding&)>& more = {});
void write_assumptions(JsonWriter& json, const Assumptions& assumed);
void write_scenario(JsonWriter& json, const Scenario& scenario);
void write_sites(JsonWriter& json, const Finding& finding);
void write_ranks(JsonWriter& json, const RankSet& ranks);
void write_rows(JsonWriter& json, const SourceRows& rows);

/// The case's summary is the first line of `text`. The case passes only if the verdict is safe.
std::vector<Case> single_case(const Judgement& judgement, const Scenario& scenario,
                              const std::string& text,
                              const std::function<std::string(const Finding&)>& fix = {});

}  // namespace lockstep::reports
