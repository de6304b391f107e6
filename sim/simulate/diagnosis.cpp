#include "sim/simulate/diagnosis.hpp"
#include "sim/check/checker.hpp"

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
  std::map<std::pair<Activity, Count>, Wait> by_activity;
  for (Count number = 0; number < std::ssize(attempt.ranks); ++number) {
    const Rank& rank = attempt.ranks[number];
    if (!rank.waits_in()) continue;
    const Call call = rank.call();
    Wait& wait = by_activity[{call.what, call.rows}];
    if (wait.ranks.empty() || rank.waits_since() < wait.since)
      wait = {std::move(wait.ranks), call.what, call.epoch, call.batch, rank.waits_since()};
    wait.ranks.add(number);
  }
  std::vector<Wait> waits;
  for (auto& entry : by_activity) {
    Wait& wait = waits.emplace_back(std::move(entry.second));
    if (wait.in >= Activity::batch) continue;
    wait.missing = ranks_where(attempt, [&](const Rank& rank) {
      if (rank.waits_in() == Activity::join) return false;
      return rank.waits_in() != wait.in || rank.call().rows != entry.first.second;
    });
  }
  std::ranges::stable_sort(waits, {}, [](const Wait& wait) {
    return std::pair(wait.in == Activity::join || wait.in >= Activity::batch, wait.since);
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
    const auto side = [&](const Wait& wait) {
      return Parting::Side{wait.ranks.front(), attempt.ranks[wait.ranks.front()].call()};
    };
    const Wait& other = result.waits[1];
    Finding& finding =
        report(FindingId::collective_mismatch, longest, other.ranks.front(), result.judgement);
    finding.detail += fmt::format(" {}", name_of(other.in));
    finding.parting = {.one = side(longest), .other = side(other)};
  }
  if (const auto spin = std::ranges::find(result.waits, Activity::spin, &Wait::in);
      spin != result.waits.end()) {
    Finding finding(FindingId::empty_pass, Severity::error, Cause::never_ends);
    finding.with(Fact::steps, spin->step).ranks = spin->ranks;
    result.judgement.absorb({{std::move(finding)}});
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
  Finding finding(FindingId::epoch_drift,
                  attempt.loop.tolerates_drift ? Severity::warning : Severity::error);
  finding.ranks = ranks_where(
      attempt, [first = behind->epoch()](const Rank& rank) { return rank.epoch() > first; });
  const Span place = behind->span(Activity::gradients);
  finding.with(Fact::peer, place.rank).with(Fact::epoch, place.epoch).with(Fact::step, place.step);
  return finding;
}

void explain_unequal_steps(const Job& job, Finding seen, SimulationResult& result) {
  Judgement& judgement = result.judgement;
  // The checker also sees the harm that a crash came before, but only in an unbroken job.
  if (result.restarts.empty() && !job.scenario().depends_on_data()) {
    const Judgement checked = check::Checker().check_given_order(job).judgement;
    if (const Finding* finding = checked.find(FindingId::unequal_steps)) {
      seen = *finding;
    }
  }
  const Finding* timeout = judgement.find(FindingId::collective_timeout);
  const Finding* drift = judgement.find(FindingId::epoch_drift);
  const bool did_harm = judgement.find(FindingId::collective_mismatch) != nullptr ||
                        (timeout != nullptr && timeout->cause == Cause::peer_left) ||
                        (drift != nullptr && drift->severity == Severity::error);
  if (did_harm) {
    seen.severity = Severity::error;
    seen.cause = Cause::plain;
  } else if (drift != nullptr && seen.cause == Cause::same_collectives) {
    seen.cause = Cause::tolerated_drift;
  }
  if (job.loop().joins && job.loop().grad_accum > 1)
    judgement.unknown_reasons.insert(UnknownReason::join_with_accumulation);
  if (job.scenario().mode != Mode::predict || seen.cause != Cause::same_collectives)
    judgement.findings.push_back(std::move(seen));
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
