// The findings about a ring all-reduce.
#include "reports/wording/findings.hpp"
#include "reports/wording/words.hpp"

namespace lockstep {

std::optional<Wording> word_ring_finding(const Finding& finding, const Scenario& scenario) {
  const std::string span = fmt::format("{}, [{}, {}),", counted(finding[Fact::elements], "element"),
                                       finding[Fact::start], finding[Fact::end]);
  const char* hint = "Cut the buffer with --scheme balanced.";
  switch (finding.id) {
    case FindingId::ring_gap:
      return Wording{
          "some elements are never reduced",
          fmt::format(
              "The {} scheme leaves {} in no chunk, so each rank keeps its own values there.",
              name_of(scenario.scheme), span),
          hint};
    case FindingId::ring_overlap:
      return Wording{
          "some elements are reduced twice",
          fmt::format("The {} scheme puts {} in two chunks.", name_of(scenario.scheme), span),
          hint};
    default: return std::nullopt;
  }
}

}  // namespace lockstep
