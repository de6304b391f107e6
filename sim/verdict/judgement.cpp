#include "sim/verdict/judgement.hpp"

namespace lockstep {

void Judgement::absorb(Judgement&& other) {
  doubts = doubts | other.doubts;
  for (Finding& finding : other.findings) {
    const auto same = std::ranges::find(findings, finding.id, &Finding::id);
    if (same == findings.end()) {
      findings.push_back(std::move(finding));
    } else if (finding.severity > same->severity) {
      *same = std::move(finding);
    }
  }
}

void Judgement::conclude(const Policy& policy) {
  for (Finding& finding : findings) {
    if (policy.allow.contains(finding.id)) finding.severity = Severity::warning;
    if (policy.deny.contains(finding.id)) finding.severity = Severity::error;
  }
  const auto graver = [](const Finding& a, const Finding& b) {
    return a.severity != b.severity ? a.severity > b.severity : a.id < b.id;
  };
  if (!std::ranges::is_sorted(findings, graver)) std::ranges::stable_sort(findings, graver);
}

const Finding* Judgement::find(FindingId id) const {
  const auto found = std::ranges::find(findings, id, &Finding::id);
  return found == findings.end() ? nullptr : &*found;
}

}  // namespace lockstep
