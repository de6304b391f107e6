#include "sim/referee/judge/unreached.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {

void judge_unreached(const AttemptRecord& record, Conclusions& conclusions) {
  constexpr std::size_t kMostListed = 4;
  std::map<Place, GuardedCall> by_line;
  for (const RankRecord& rank : record.ranks) {
    for (const GuardedCall& call : rank.guarded_calls)
      by_line.try_emplace(call.place, call).first->second.was_reached |= call.was_reached;
  }
  std::vector<GuardedCall> calls;
  for (auto& [place, call] : by_line) {
    if (!call.was_reached) calls.push_back(std::move(call));
  }
  if (calls.empty()) return;
  std::ranges::stable_partition(calls, &GuardedCall::tests_step_or_rank);
  std::set<Place> named;
  Finding finding(FindingId::unreached_collective, Severity::warning, Cause::observed);
  for (const GuardedCall& call : std::span(calls).first(std::min(calls.size(), kMostListed))) {
    finding.sites.push_back({.file = shown_path(call.place.file),
                             .line = call.place.line,
                             .operation = call.operation,
                             .guard = call.guard});
    if (call.collective == call.place || !named.insert(call.collective).second) continue;
    finding.sites.push_back({.file = shown_path(call.collective.file),
                             .line = call.collective.line,
                             .operation = "the collective itself",
                             .role = Site::Role::leads_there});
  }
  conclusions.add(std::move(finding));
}

}  // namespace lockstep::referee
