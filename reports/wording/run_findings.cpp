// The findings that come of playing a job, or of resuming it.
#include "reports/wording/findings.hpp"
#include "reports/wording/words.hpp"

namespace lockstep {

std::optional<Wording> word_run_finding(const Finding& finding, const Scenario& scenario) {
  if (finding.id != FindingId::resume_skips_rows) return std::nullopt;
  const SourceRows& first = finding.intervals.front();
  return Wording{"the resume loses rows",
                 fmt::format("The resume passes over {} that no step trained on, starting with {}.",
                             counted(finding[Fact::rows], "row"),
                             row_words(first, source_words(scenario, first.source))),
                 "Record the last row consumed from each chunk (--checkpoint-rule consumed)."};
}

}  // namespace lockstep
