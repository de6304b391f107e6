#include "sim/referee/judge/judge_ending.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/base/text.hpp"
#include "sim/referee/judge/sites.hpp"
#include "sim/referee/launch/output.hpp"

namespace lockstep::referee {
namespace {

using Phase = RankState::Phase;

/// The operation that a rank waits in, or was in when its peer left.
const Operation* stuck_in(const Watch& watch, Count rank) {
  const auto& parted = watch.groups.mismatch();
  if (parted.contains(rank)) return &parted.at(rank);
  const RankState& state = watch.ranks[rank];
  return state.waits_for ? watch.groups.open(rank, *state.waits_for) : nullptr;
}

/// Adds where every rank stands, and how far the furthest had got.
void add_standings(const Watch& watch, Finding& finding) {
  const auto& parted = watch.groups.mismatch();
  const bool differ_in_shape =
      !parted.empty() && std::ranges::all_of(parted, [&](const auto& each) {
        return each.second.kind == parted.begin()->second.kind || each.second.peer;
      });
  std::pair<Count, Count> furthest;
  for (Count rank = 0; rank < std::ssize(watch.ranks); ++rank) {
    const RankState& state = watch.ranks[rank];
    const auto failure = std::ranges::find(watch.failures, rank, &Failure::rank);
    const Operation* operation = stuck_in(watch, rank);
    if (failure != watch.failures.end() && !failure->peer_left) {
      const std::string& summary = failure->summary;
      add_site(finding.sites, rank, failure->place,
               summary.substr(0, summary.find_first_of(":\n")));
    } else if (operation != nullptr) {
      add_site(finding.sites, rank, parted.contains(rank) ? operation->place : state.place,
               operation->words(differ_in_shape));
      furthest = std::max(furthest, {operation->call.epoch, operation->call.batch});
    } else if (watch.is_blocked(rank)) {
      add_site(finding.sites, rank, state.place,
               fmt::format("store.wait for {}", in_quotes(state.waits_for_key.value_or(""))));
    } else if (state.phase == Phase::finished) {
      add_site(finding.sites, rank, {}, "has finished");
    } else if (failure != watch.failures.end()) {
      add_site(finding.sites, rank, failure->place, "a wait for a rank that has left");
    }
  }
  if (furthest.first > 0)
    finding.with(Fact::epoch, furthest.first).with(Fact::step, furthest.second);
}

Outcome judge_failure(const Watch& watch, const Failure& first, Judgement& judgement) {
  if (!first.limit.empty()) {
    judgement.unknown_reasons.insert(UnknownReason::cannot_rehearse);
    const std::string where =
        first.place.line == 0
            ? ""
            : fmt::format(" at {}:{}", shown_path(first.place.file), first.place.line);
    judgement.unobserved =
        fmt::format("Rank {} stopped{}: {}. {}", first.rank, where,
                    first.summary.substr(0, first.summary.find('\n')), first.limit);
    return Outcome::unknown;
  }
  Finding& finding = judgement.add(FindingId::rank_error, Severity::error, Cause::observed);
  finding.detail = first.summary;
  finding.traceback = first.traceback;
  std::set<Count> alike;
  for (const Failure& failure : watch.failures) {
    if (failure.place == first.place && failure.peer_left == first.peer_left)
      alike.insert(failure.rank);
  }
  for (const Count rank : alike) finding.ranks.add(rank);
  add_standings(watch, finding);
  return Outcome::crashed;
}

}  // namespace

Outcome judge_ending(const Watch& watch, Judgement& judgement) {
  const auto own = std::ranges::find(watch.failures, false, &Failure::peer_left);
  if (own != watch.failures.end()) return judge_failure(watch, *own, judgement);

  Finding finding(FindingId::collective_mismatch, Severity::error, Cause::observed);
  for (const auto& [rank, operation] : watch.groups.mismatch()) finding.ranks.add(rank);
  if (finding.ranks.empty()) {
    // Ranks that wait for one that we have halted are not at fault.
    if (watch.count(Phase::halted) > 0) return Outcome::completed;
    const bool some_finished = watch.count(Phase::finished) > 0;
    if (!watch.failures.empty() && !some_finished)
      return judge_failure(watch, watch.failures.front(), judgement);
    if (watch.failures.empty() && !watch.is_at_rest()) return Outcome::unknown;
    finding.cause = Cause::circular_wait;
    for (Count rank = 0; rank < std::ssize(watch.ranks); ++rank) {
      if (!watch.is_blocked(rank) && watch.ranks[rank].phase != Phase::failed) continue;
      finding.ranks.add(rank);
      const Operation* operation = stuck_in(watch, rank);
      for (Count peer = 0; peer < std::ssize(watch.ranks); ++peer) {
        if (watch.ranks[peer].phase != Phase::finished || finding.has(Fact::peer)) continue;
        if (operation != nullptr &&
            std::ranges::count(watch.groups.awaited(rank, operation->number), peer) == 0)
          continue;
        finding.id = FindingId::collective_timeout;
        finding.with(Fact::peer, peer).cause = Cause::observed;
      }
    }
    if (finding.ranks.empty()) return Outcome::completed;
  }
  add_standings(watch, finding);
  judgement.findings.push_back(std::move(finding));
  return Outcome::stuck;
}

}  // namespace lockstep::referee
