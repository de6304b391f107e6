#include "sim/referee/judge/collectives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <regex>
#include <set>

#include "sim/base/text.hpp"
#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

using Phase = RankRecord::Phase;

/// Adds where every rank stands, and how far the furthest had got.
void add_standings(const AttemptRecord& record, Finding& finding) {
  const Meeting& parted = record.groups.mismatch();
  const bool differ_in_shape =
      !parted.empty() && std::ranges::all_of(parted, [&](const auto& each) {
        return each.second.kind == parted.begin()->second.kind || each.second.peer;
      });
  std::pair<Count, Count> furthest;
  for (Count rank = 0; rank < record.world_size(); ++rank) {
    const RankRecord& own = record.ranks[rank];
    const auto failure = std::ranges::find(record.failures, rank, &Failure::rank);
    const Operation* operation = stuck_in(record, rank);
    if (failure != record.failures.end() && !failure->peer_left) {
      const std::string& summary = failure->summary;
      add_site(
          finding.sites, rank, failure->place,
          failure->refusal.empty() ? summary.substr(0, summary.find_first_of(":\n")) : "the call");
    } else if (operation != nullptr) {
      const bool is_waiting = own.waits_for && !parted.contains(rank);
      add_operation(finding.sites, rank, is_waiting ? own.place : operation->place, *operation,
                    differ_in_shape);
      furthest = std::max(furthest, {operation->epoch, operation->batch});
    } else if (record.is_blocked(rank)) {
      add_site(finding.sites, rank, own.place,
               fmt::format("store.wait for {}", in_quotes(own.waits_for_key.value_or(""))));
    } else if (own.phase == Phase::finished) {
      add_site(finding.sites, rank, {}, "has finished");
    } else if (failure != record.failures.end()) {
      add_site(finding.sites, rank, failure->place, "a wait for a rank that has left");
    }
  }
  if (furthest.first > 0)
    finding.with(Fact::epoch, furthest.first).with(Fact::step, furthest.second);
}

/// The layers of a sharded model gather alike, so ranks may have parted well before they get stuck.
void add_parting(const AttemptRecord& record, Finding& finding) {
  const Meeting& parting = record.groups.parting();
  const auto is_recent_and_elsewhere = [&](const auto& each) {
    const Operation* now = stuck_in(record, each.first);
    const Operation& then = each.second;
    return now != nullptr && now->place != then.place && now->epoch == then.epoch &&
           now->batch - then.batch <= 1 && now->forwards - then.forwards <= 1;
  };
  if (std::ranges::none_of(parting, is_recent_and_elsewhere)) return;
  for (const auto& [rank, operation] : parting)
    add_site(finding.sites, rank, operation.place, "earlier, when they parted",
             Site::Role::leads_there)
        .guard = operation.guard;
}

std::set<Count> ranks_that_fail_alike(const AttemptRecord& record, const Failure& first) {
  std::set<Count> alike;
  for (const Failure& failure : record.failures) {
    if (failure.place == first.place && failure.peer_left == first.peer_left)
      alike.insert(failure.rank);
  }
  return alike;
}

std::string advice_on_size(std::string_view what) {
  if (what == "model")
    return "The model was made small, which may be the cause. Give --full-model.";
  if (what == "pass") return "A pass lost its middle, which may be the cause. Give --full-passes.";
  return "The job ran on fewer ranks than it asks for, which may be the cause. Give --world-size, "
         "or settings that fit this size.";
}

/// What to tell the user, if the cause of a failure may be the rehearsal and not the job.
std::string doubt_about(const AttemptRecord& record, const Failure& failure) {
  if (!failure.limit.empty()) return failure.limit;
  // A job for GPUs runs other native code here than it would on them.
  const bool is_native_fault =
      failure.status == -SIGSEGV || failure.status == -SIGILL || failure.status == -SIGBUS;
  if (is_native_fault && record.facts.signs.contains(Sign::wants_gpus))
    return "That may come of running its GPU code on CPU.";
  const std::string resized = size_behind(record, failure);
  return resized.empty() ? "" : advice_on_size(resized);
}

Outcome judge_failure(const AttemptRecord& record, const Failure& first, Conclusions& conclusions) {
  if (const std::string doubt = doubt_about(record, first); !doubt.empty()) {
    const std::string where =
        first.place.line == 0
            ? ""
            : fmt::format(" at {}:{}", shown_path(first.place.file), first.place.line);
    std::string_view error = split(first.summary, '\n').front();
    if (error.ends_with('.')) error.remove_suffix(1);
    conclusions.give_up(UnknownReason::cannot_rehearse,
                        fmt::format("Rank {} stopped{}: {}. {}", first.rank, where, error, doubt));
    return Outcome::unknown;
  }
  const FindingId id =
      first.refusal.empty() ? FindingId::rank_error : named<FindingId>("finding", first.refusal);
  Finding finding(id, Severity::error, Cause::observed);
  finding.detail = first.summary;
  if (first.refusal.empty()) finding.traceback = first.traceback;
  for (const Count rank : ranks_that_fail_alike(record, first)) finding.ranks.add(rank);
  add_standings(record, finding);
  conclusions.add(std::move(finding));
  return Outcome::crashed;
}

/// Makes the finding one about a wait for a rank that has finished, if this rank's is.
void see_finished_peer(const AttemptRecord& record, Count rank, Finding& finding) {
  const Operation* operation = stuck_in(record, rank);
  for (Count peer = 0; peer < record.world_size() && !finding.has(Fact::peer); ++peer) {
    if (record.ranks[peer].phase != Phase::finished) continue;
    if (operation != nullptr &&
        std::ranges::count(record.groups.awaited(rank, operation->number), peer) == 0)
      continue;
    finding.id = FindingId::collective_timeout;
    const bool has_finished = record.ranks[rank].phase == Phase::finished;
    finding.with(Fact::peer, peer).cause = has_finished ? Cause::never_awaited : Cause::observed;
  }
}

}  // namespace

const Operation* stuck_in(const AttemptRecord& record, Count rank) {
  const Meeting& parted = record.groups.mismatch();
  if (parted.contains(rank)) return &parted.at(rank);
  const RankRecord& own = record.ranks[rank];
  // gloo lets a rank leave with a collective that no peer has issued. NCCL waits for it.
  if (record.count(Phase::finished) == record.world_size()) return record.groups.left_open(rank);
  return own.waits_for ? record.groups.open(rank, *own.waits_for) : nullptr;
}

std::string size_behind(const AttemptRecord& record, const Failure& failure) {
  static const std::regex kNumber(R"((?:\b|x)(\d{1,18})(?=\b|x\d))");  // Also those of 8x4096.
  static const std::regex kOverSizes(
      "^(AssertionError|IndexError|StopIteration)|divisible|world.?size", std::regex::icase);
  if (!failure.refusal.empty() || failure.peer_left) return "";
  const std::string& text = failure.summary;
  const bool all_fail = std::ssize(ranks_that_fail_alike(record, failure)) == record.world_size();
  std::string suspect;
  for (const auto& [what, sizes] : record.facts.resized) {
    // One rank may check the count of a pass for all.
    if (!all_fail && what != "pass") continue;
    for (std::sregex_iterator number(text.begin(), text.end(), kNumber), end; number != end;
         ++number) {
      if (sizes.contains(std::stoll(number->str(1)))) return what;
    }
    const bool is_about_counts = all_fail || text.starts_with("AssertionError");
    if (is_about_counts && std::regex_search(text, kOverSizes)) suspect = what;
  }
  return suspect;
}

Outcome judge_ending(const AttemptRecord& record, Conclusions& conclusions) {
  if (const Failure* own = record.first_own_failure())
    return judge_failure(record, *own, conclusions);

  Finding finding(FindingId::collective_mismatch, Severity::error, Cause::observed);
  for (const auto& [rank, operation] : record.groups.mismatch()) finding.ranks.add(rank);
  if (finding.ranks.empty()) {
    if (!record.failures.empty() && record.count(Phase::finished) == 0)
      return judge_failure(record, record.failures.front(), conclusions);
    if (record.failures.empty() && !record.is_at_rest()) return Outcome::unknown;
    finding.cause = Cause::circular_wait;
    for (Count rank = 0; rank < record.world_size(); ++rank) {
      const bool is_stuck = record.is_blocked(rank) || record.ranks[rank].phase == Phase::failed ||
                            stuck_in(record, rank) != nullptr;
      if (!is_stuck) continue;
      finding.ranks.add(rank);
      see_finished_peer(record, rank, finding);
    }
    // A rank that the rehearsal has halted might yet have come.
    const bool awaits_halted = record.count(Phase::halted) > 0 && !finding.has(Fact::peer);
    if (finding.ranks.empty() || awaits_halted) return Outcome::completed;
  }
  add_standings(record, finding);
  add_parting(record, finding);
  conclusions.add(std::move(finding));
  return Outcome::stuck;
}

}  // namespace lockstep::referee
