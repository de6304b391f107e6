#include "sim/explain/judge/standings.hpp"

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

Standing standing_of(const Position& own, const std::optional<Call>& missed) {
  Standing standing{.state = own.state};
  if (own.state == State::failed) {
    const RankError& error = *own.evidence->error;
    std::tie(standing.error, standing.place, standing.from) =
        std::tie(error.summary, error.place, error.from);
  } else if (own.waits()) {
    standing.call = own.call();
    std::tie(standing.place, standing.from) = std::tie(own.call().place, own.call().from);
  } else if (own.state != State::silent) {
    standing.call = last_finished(*own.evidence, missed);
    standing.place = standing.call.place;
    standing.from = own.evidence->from;
  }
  return standing;
}

}  // namespace

RankSet rank_set(const std::vector<Count>& ranks) {
  RankSet set;
  for (const Count rank : ranks) set.add(rank);
  return set;
}

std::vector<Standing> standings_of(const Evidence& evidence, const Scene& scene,
                                   const Ruling& ruling, const std::vector<Count>& suspects,
                                   const std::optional<Call>& missed) {
  using Key = std::tuple<bool, State, std::optional<std::size_t>, std::string, std::optional<Count>,
                         std::string, std::optional<Count>, std::string, Place>;
  std::map<Key, Standing> rows;
  // A rank that only gives its counts stands in the call that its neighbours describe.
  std::vector<const Call*> described;
  described.reserve(scene.gatherings.size());
  for (const Gathering& gathering : scene.gatherings) described.push_back(&gathering.call());
  for (Count rank = 0; rank < std::ssize(scene.ranks); ++rank) {
    const Position& position = scene.ranks[rank];
    Standing own = standing_of(position, missed);
    own.is_suspect = std::ranges::binary_search(suspects, rank);
    Call& call = own.call;
    if (position.gathering && call.source == Call::Source::counts && !ruling.mismatch) {
      const Call& usual = *described[*position.gathering];
      std::tie(call.kind, call.elements, own.place) =
          std::tie(usual.kind, usual.elements, usual.place);
    }
    if (call.kind == "all-to-all") call.elements.reset();  // Each rank has a size of its own.
    const std::string what =
        own.state == State::failed ? own.error.substr(0, own.error.find(':')) : call.kind;
    const auto [entry, is_new] = rows.try_emplace(
        Key{!own.is_suspect, own.state, position.gathering, position.gathering ? "" : call.group,
            call.number, what, call.elements, ruling.mismatch ? call.type : "", own.place},
        own);
    Standing& row = entry->second;
    row.ranks.add(rank);
    row.call.waited_ms = std::max(row.call.waited_ms, call.waited_ms);
    row.call.lost_peer &= call.lost_peer;
    if (!is_new) continue;
    if (position.gathering && *position.gathering < ruling.awaited.size() &&
        own.state == State::waiting)
      row.waits_for =
          call.peer ? rank_set({*call.peer}) : rank_set(ruling.awaited[*position.gathering]);
    if (const auto group = evidence.groups.find(call.group); group != evidence.groups.end())
      row.group_title = group->second.title;
  }
  std::vector<Standing> standings;
  standings.reserve(rows.size());
  for (auto& [key, row] : rows) standings.push_back(std::move(row));
  std::ranges::sort(standings, {}, [](const Standing& row) {
    return std::tuple(!row.is_suspect, row.state, row.ranks.front());
  });
  return standings;
}

}  // namespace lockstep::explain
