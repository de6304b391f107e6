#include "sim/simulate/diagnosis.hpp"

#include <fmt/core.h>

#include <iterator>
#include <map>

namespace lockstep::simulate {
namespace {

template <class Test>
RankSet ranks_where(const Attempt& attempt, Test test) {
  RankSet ranks;
  for (Count rank = 0; rank < std::ssize(attempt.ranks); ++rank) {
    if (test(attempt.ranks[rank])) ranks.add(rank);
  }
  return ranks;
}

/// Groups the blocked ranks by what they wait in, with collectives first and then by longest wait.
std::vector<Wait> list_waits(const Attempt& attempt) {
  std::map<Activity, Wait> by_activity;
  for (Count number = 0; number < std::ssize(attempt.ranks); ++number) {
    const Rank& rank = attempt.ranks[number];
    if (!rank.waits_in()) continue;
    const Span place = rank.span(*rank.waits_in());
    Wait& wait = by_activity[place.activity];
    if (wait.ranks.empty() || rank.waits_since() < wait.since) {
      wait = {std::move(wait.ranks), place.activity, place.epoch, place.step, rank.waits_since()};
    }
    wait.ranks.add(number);
  }
  std::vector<Wait> waits;
  for (auto& entry : by_activity) {
    Wait& wait = waits.emplace_back(std::move(entry.second));
    if (wait.in == Activity::batch) continue;
    wait.missing = ranks_where(attempt, [&](const Rank& rank) {
      return rank.waits_in() != wait.in && rank.waits_in() != Activity::join;
    });
  }
  std::ranges::stable_sort(waits, {}, [](const Wait& wait) {
    return std::pair(wait.in == Activity::join || wait.in == Activity::batch, wait.since);
  });
  return waits;
}

Finding& report(FindingId id, const Wait& wait, Count peer, Judgement& judgement) {
  Finding& finding = judgement.add(id, Severity::error);
  finding.with(Fact::epoch, wait.epoch).with(Fact::step, wait.step).with(Fact::peer, peer);
  finding.ranks = wait.ranks;
  finding.detail = name_of(wait.in);
  return finding;
}

void diagnose_hang(const Attempt& attempt, SimulationResult& result) {
  result.outcome = Outcome::stuck;
  result.waits = list_waits(attempt);
  result.exited = ranks_where(attempt, [](const Rank& rank) { return rank.has_exited(); });
  const Wait& longest = result.waits.front();
  if (attempt.collectives.mismatched()) {
    report(FindingId::collective_mismatch, longest, result.waits[1].ranks.front(), result.judgement)
        .detail += fmt::format(" {}", name_of(result.waits[1].in));
  }
  if (!result.exited.empty() && !longest.missing.empty()) {
    report(FindingId::collective_timeout, longest, result.exited.front(), result.judgement).cause =
        Cause::peer_left;
  } else if (!attempt.collectives.mismatched() && !longest.missing.empty()) {
    report(FindingId::collective_timeout, longest, longest.missing.front(), result.judgement);
  }
}

}  // namespace

Finding drift_finding(const Attempt& attempt) {
  const auto behind = std::ranges::min_element(attempt.ranks, {}, &Rank::epoch);
  Finding finding(FindingId::epoch_drift, Severity::error);
  finding.ranks = ranks_where(
      attempt, [first = behind->epoch()](const Rank& rank) { return rank.epoch() > first; });
  const Span place = behind->span(Activity::gradients);
  finding.with(Fact::peer, place.rank).with(Fact::epoch, place.epoch).with(Fact::step, place.step);
  return finding;
}

void diagnose_end(Attempt& attempt, SimulationResult& result) {
  if (attempt.crashed) {
    // The peers would time out next, but the crash is the cause.
    result.outcome = Outcome::crashed;
    result.time = attempt.now();
    result.judgement.absorb({{*attempt.crashed}});
    return;
  }
  result.time = attempt.last_halt;
  if (std::ranges::all_of(attempt.ranks, &Rank::has_exited)) return;

  const Tick deadline = attempt.collectives.deadline();
  result.time = deadline != EventQueue::kNever
                    ? deadline
                    : attempt.now() + ticks_in(attempt.scenario.timeout_s);
  diagnose_hang(attempt, result);
  for (const Rank& rank : attempt.ranks) {
    if (!rank.waits_in()) continue;
    Span span = rank.span(*rank.waits_in());
    span.stuck = true;
    attempt.trace(span, rank.waits_since(), result.time);
  }
}

}  // namespace lockstep::simulate
