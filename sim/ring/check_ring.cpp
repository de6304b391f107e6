// Checks a ring's sizes and chunks, then simulates one event order after another until one fails.
#include <algorithm>

#include "sim/ring/judge_shape.hpp"
#include "sim/ring/run_ring.hpp"

namespace lockstep::ring {
namespace {

constexpr Count kMaxListedChunks = Count{1} << 16;

// Every rank signals alike, so trying more slow ranks only helps against an asymmetric protocol.
constexpr Count kMaxSlowRanks = 8;

void list_chunks(const RingProtocol& protocol, RingResult& result) {
  result.passes = protocol.passes(0);
  const Count listed =
      std::clamp<Count>(kMaxListedChunks / protocol.world_size(), 1, result.passes);
  result.chunks.reserve(listed * protocol.world_size());
  for (Count pass = 0; pass < listed; ++pass) {
    for (Count index = 0; index < protocol.world_size(); ++index)
      result.chunks.push_back(protocol.chunk(0, index, pass));
  }
}

/// Checks the chunks of the passes that a run can reach: up to one beyond the shortest rank's last.
void judge_cuts(const RingProtocol& protocol, Count ranks, Count first_pass, Judgement& judgement) {
  const Count reach = first_distinct_pass(protocol) + 3;
  for (Count rank = 0; rank < ranks; ++rank) {
    if (rank > 0 && protocol.ring().elements(rank) == protocol.ring().elements(rank - 1)) continue;
    judge_chunks(protocol, rank, first_pass, std::min(reach, protocol.passes(rank)), judgement);
  }
}

/// Elements that no rank sends keep their input, so a shared gap proves a wrong sum without a run.
void infer_wrong_sum(Count world_size, Judgement& judgement) {
  const Finding* gap = judgement.find(FindingId::ring_gap);
  if (gap == nullptr || world_size == 1) return;
  if (judgement.find(FindingId::ring_size_mismatch) != nullptr) return;
  Finding wrong = *gap;
  wrong.id = FindingId::ring_wrong_sum;
  wrong.with(Fact::call, 1).with(Fact::contributions, 1).ranks.add(0, world_size);
  judgement.findings.push_back(std::move(wrong));
}

/// Simulates one order, and returns whether it ended with no finding and no hang.
bool run_order(const RingProtocol& protocol, const Extent& extent, Order&& order,
               RingResult& result) {
  Judgement seen;
  result.run = run_ring(protocol, extent, order, seen);
  ++result.orders;
  const bool well = seen.findings.empty() && result.run.waits.empty();
  result.judgement.absorb(std::move(seen));
  return well;
}

/// Adverse orders run first, so that every seed finds the same fault and reports it the same way.
void run_orders(const RingProtocol& protocol, const Extent& extent, RingResult& result) {
  const Count slow_ranks =
      std::clamp<Count>(extent.orders - 1, 1, std::min(protocol.world_size(), kMaxSlowRanks));
  for (Count turn = 0; turn < slow_ranks; ++turn) {
    const Count slow = turn * protocol.world_size() / slow_ranks;
    if (!run_order(protocol, extent, SlowRank(slow), result)) return;
  }
  if (extent.orders == 1) return;
  SeededChoices choices(protocol.ring().scenario().seed);
  run_order(protocol, extent, ChosenOrder(choices), result);
}

void judge_ending(RingResult& result) {
  Judgement& judgement = result.judgement;
  if (!result.run.waits.empty()) {
    result.outcome = Outcome::stuck;
    if (judgement.find(FindingId::ring_stale_signal) != nullptr) return;
    for (Finding& finding : judgement.findings) {
      if (finding.id != FindingId::ring_size_mismatch) continue;
      finding.cause = Cause::stalls;
      return;
    }
    const RingWait& first = result.run.waits.front();
    Finding& finding = judgement.add(FindingId::collective_timeout, Severity::error)
                           .with(Fact::peer, first.peer)
                           .with(Fact::call, first.call)
                           .with(Fact::round, first.round);
    for (const RingWait& wait : result.run.waits) finding.ranks.add(wait.rank);
  } else if (result.calls_skipped > 0 && result.run.signals_set > 0 && judgement.findings.empty()) {
    // Signals are left set, so the skipped calls may differ from the simulated ones.
    throw OverBudget();
  }
}

void judge_and_run(const RingProtocol& protocol, Count budget, Choices* order, RingResult& result) {
  const Scenario& scenario = protocol.ring().scenario();
  judge_sizes(protocol.ring(), result.judgement);
  if (scenario.agree && !result.judgement.findings.empty()) {
    result.outcome = Outcome::crashed;
    return;
  }
  const std::optional<Extent> extent = choose_extent(protocol, budget);
  if (!extent) {
    judge_cuts(protocol, 1, first_distinct_pass(protocol), result.judgement);
    throw OverBudget();
  }
  judge_cuts(protocol, scenario.world_size, extent->first_pass, result.judgement);
  result.calls_skipped = scenario.calls - extent->calls;
  result.passes_skipped = extent->first_pass;
  if (order != nullptr) {
    run_order(protocol, *extent, ChosenOrder(*order), result);
  } else {
    run_orders(protocol, *extent, result);
  }
  result.moved = extent->moves;
  judge_ending(result);
}

}  // namespace

RingResult check_ring(const RingProtocol& protocol, const Policy& policy, Choices* order) {
  RingResult result;
  list_chunks(protocol, result);
  try {
    judge_and_run(protocol, policy.budget, order, result);
  } catch (const OverBudget& over) {
    result.judgement.give_up(over.limit);
    result.outcome = Outcome::unknown;
    if (result.orders == 0) infer_wrong_sum(protocol.world_size(), result.judgement);
  }
  result.judgement.conclude(policy);
  return result;
}

RingResult check_ring(const Ring& ring, const Policy& policy) {
  return check_ring(RingProtocol(ring), policy);
}

}  // namespace lockstep::ring
