#include "sim/model/findings/judgement.hpp"

#include <utility>

namespace lockstep::inline model {

void Judgement::absorb(Judgement&& other) {
  unknown_reasons = unknown_reasons | other.unknown_reasons;
  for (Finding& finding : other.findings) {
    const auto same = std::ranges::find(findings, finding.id, &Finding::id);
    if (same == findings.end()) {
      findings.push_back(std::move(finding));
    } else if (std::pair(finding.severity, finding.allowed) >
               std::pair(same->severity, same->allowed)) {
      *same = std::move(finding);
    }
  }
}

void Judgement::conclude(const Policy& asked) {
  policy = asked;
  for (Finding& finding : findings) {
    if (policy.allow.contains(finding.id))
      finding.allowed |= std::exchange(finding.severity, Severity::warning) == Severity::error;
    if (policy.deny.contains(finding.id)) finding.severity = Severity::error;
  }
  const auto graver = [](const Finding& a, const Finding& b) {
    return a.severity != b.severity ? a.severity > b.severity : a.id < b.id;
  };
  // There are only a few, and std::stable_sort would allocate.
  for (auto next = findings.begin(); next != findings.end(); ++next) {
    for (auto at = next; at != findings.begin() && graver(at[0], at[-1]); --at)
      std::iter_swap(at, at - 1);
  }
}

const Finding* Judgement::first_allowed() const {
  const auto found = std::ranges::find_if(findings, &Finding::allowed);
  return found == findings.end() ? nullptr : &*found;
}

const Finding* Judgement::find(FindingId id) const {
  const auto found = std::ranges::find(findings, id, &Finding::id);
  return found == findings.end() ? nullptr : &*found;
}

}  // namespace lockstep::inline model
