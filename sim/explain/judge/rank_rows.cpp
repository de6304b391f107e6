#include "sim/explain/judge/rank_rows.hpp"

#include <algorithm>
#include <tuple>

namespace lockstep::explain {
namespace {

/// The last collective that a rank has finished in the group of a call that it missed.
Call last_finished(const RankEvidence& own, const std::optional<Call>& missed) {
  const std::string group =
      missed && !missed->group.empty() ? missed->group : std::string(kDefaultGroup);
  const auto found = own.progress.find(group);
  if (found == own.progress.end() || found->second.finished <= 0 || (missed && missed->peer))
    return {};
  const GroupProgress& progress = found->second;
  if (!progress.latest.empty()) return progress.latest.front();
  return {.group = group, .number = progress.finished};
}

RankRow row_of(const RankState& own, const std::optional<Call>& missed) {
  RankRow row{.state = own.state};
  if (own.state == State::failed) {
    row.error = *own.evidence->error;
    std::tie(row.place, row.from) = std::tie(row.error.place, row.error.from);
  } else if (own.waits()) {
    row.call = own.call();
    std::tie(row.place, row.from) = std::tie(own.call().place, own.call().from);
  } else if (own.state != State::silent) {
    row.call = last_finished(*own.evidence, missed);
    row.place = row.call.place;
    row.from = own.evidence->from;
  }
  return row;
}

}  // namespace

RankSet rank_set(const std::vector<Count>& ranks) {
  RankSet set;
  for (const Count rank : ranks) set.add(rank);
  return set;
}

std::vector<RankRow> rank_rows_of(const Evidence& evidence, const Scene& scene,
                                  const Ruling& ruling, const std::vector<Count>& suspects,
                                  const std::optional<Call>& missed) {
  using Key = std::tuple<bool, State, std::optional<std::size_t>, std::string, std::optional<Count>,
                         std::string, std::optional<Count>, std::string, Place>;
  std::map<Key, RankRow> by_key;
  // A rank that only gives its counts stands in the call that its neighbours describe.
  std::vector<const Call*> described;
  described.reserve(scene.open_calls.size());
  for (const OpenCall& open_call : scene.open_calls) described.push_back(&open_call.call());
  for (Count rank = 0; rank < std::ssize(scene.ranks); ++rank) {
    const RankState& position = scene.ranks[rank];
    RankRow own = row_of(position, missed);
    own.is_suspect = std::ranges::binary_search(suspects, rank);
    Call& call = own.call;
    if (position.open_call && call.source == Call::Source::counts && !ruling.mismatch) {
      const Call& usual = *described[*position.open_call];
      std::tie(call.kind, call.elements, own.place) =
          std::tie(usual.kind, usual.elements, usual.place);
    }
    if (call.kind == "all-to-all") call.elements.reset();  // Each rank has a size of its own.
    const std::string what = own.state == State::failed ? own.error.name : call.kind;
    const auto [entry, is_new] = by_key.try_emplace(
        Key{!own.is_suspect, own.state, position.open_call, position.open_call ? "" : call.group,
            call.number, what, call.elements, ruling.mismatch ? call.type : "", own.place},
        own);
    RankRow& row = entry->second;
    row.ranks.add(rank);
    row.call.waited_ms = std::max(row.call.waited_ms, call.waited_ms);
    row.call.lost_peer &= call.lost_peer;
    if (!is_new) continue;
    if (position.open_call && *position.open_call < ruling.awaited.size() &&
        own.state == State::waiting)
      row.waits_for =
          call.peer ? rank_set({*call.peer}) : rank_set(ruling.awaited[*position.open_call]);
    if (const auto group = evidence.groups.find(call.group); group != evidence.groups.end())
      row.group_title = group->second.title;
  }
  std::vector<RankRow> rows;
  rows.reserve(by_key.size());
  for (auto& [key, row] : by_key) rows.push_back(std::move(row));
  std::ranges::sort(rows, {}, [](const RankRow& row) {
    return std::tuple(!row.is_suspect, row.state, row.ranks.front());
  });
  return rows;
}

}  // namespace lockstep::explain
