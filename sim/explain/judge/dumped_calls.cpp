#include "sim/explain/judge/dumped_calls.hpp"

#include <algorithm>

namespace lockstep::explain {
namespace {

/// A call that has ended cannot have ended well if a peer has not got that far, or made another.
void reopen_failed_calls(Evidence& evidence) {
  std::map<std::string_view, Count> least_finished;
  std::map<std::pair<std::string_view, Count>, std::set<std::pair<std::string_view, Count>>> made;
  for (const auto& [rank, own] : evidence.ranks) {
    for (const auto& [group, progress] : own.progress) {
      Count& least = least_finished.try_emplace(group, progress.finished).first->second;
      least = std::min(least, progress.finished);
    }
    if (const auto& call = own.last_in_doubt) {
      const Count elements = call->kind.starts_with("all-to") ? 0 : call->elements.value_or(0);
      made[{call->group, *call->number}].emplace(call->kind, elements);
    }
  }
  for (auto& [rank, own] : evidence.ranks) {
    const auto& call = own.last_in_doubt;
    if (!call || (!own.open.empty() && own.open.front().source == Call::Source::dump)) continue;
    if (call->needs_every_rank() && (least_finished[call->group] < call->number ||
                                     made[{call->group, *call->number}].size() > 1)) {
      const Count waited_ms = own.open.empty() ? 0 : own.open.front().waited_ms;
      own.open = {*call};
      own.open.front().waited_ms = waited_ms;
    }
  }
}

/// A rank has entered any open call that a peer has finished, so no older call is what holds it up.
void put_overtaken_calls_first(Evidence& evidence) {
  std::map<std::string_view, Count> most_finished;
  for (const auto& [rank, own] : evidence.ranks) {
    for (const auto& [group, progress] : own.progress) {
      if (own.has_dump && !progress.may_have_failed)
        most_finished[group] = std::max(most_finished[group], progress.finished);
    }
  }
  for (auto& [rank, own] : evidence.ranks) {
    const auto overtaken = std::ranges::find_if(own.open, [&](const Call& call) {
      const auto most = most_finished.find(call.group);
      return call.source == Call::Source::dump && call.number && call.needs_every_rank() &&
             most != most_finished.end() && *call.number <= most->second;
    });
    if (overtaken != own.open.end()) std::rotate(own.open.begin(), overtaken, overtaken + 1);
  }
}

}  // namespace

void reconcile_dumps(Evidence& evidence) {
  reopen_failed_calls(evidence);
  put_overtaken_calls_first(evidence);
}

}  // namespace lockstep::explain
