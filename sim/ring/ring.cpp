#include "sim/ring/ring.hpp"

#include <bit>
#include <iterator>

#include "sim/scenario/keys.hpp"
#include "sim/support/arithmetic.hpp"
#include "sim/support/error.hpp"

namespace lockstep {
namespace {

std::vector<RingChunk> list_chunks(const Ring& ring, Budget& budget) {
  const RingPartition partition = ring.partition(0);
  const Count count = saturating_mul(partition.passes(), ring.scenario().world_size);
  Budget::hold<RingChunk>(count);
  budget.spend(count);
  std::vector<RingChunk> chunks;
  for (Count pass = 0; pass < partition.passes(); ++pass) {
    for (Count index = 0; index < ring.scenario().world_size; ++index)
      chunks.push_back(partition.chunk(index, pass));
  }
  return chunks;
}

void judge_chunks(const std::vector<RingChunk>& chunks, Count elements, Judgement& judgement) {
  const auto report = [&](FindingId id, Count start, Count end) {
    if (start >= end || judgement.find(id) != nullptr) return;
    judgement.add(id, Severity::error)
        .with(Fact::start, start)
        .with(Fact::end, end)
        .with(Fact::elements, end - start);
  };
  Count covered = 0;
  for (const RingChunk& chunk : chunks) {
    report(FindingId::ring_gap, covered, chunk.start);
    report(FindingId::ring_overlap, chunk.start, std::min(covered, chunk.end));
    covered = std::max(covered, chunk.end);
  }
  report(FindingId::ring_gap, covered, elements);
}

}  // namespace

Ring::Ring(Scenario scenario) : scenario_(std::move(scenario)) {
  require_subject(scenario_, Subject::ring);
  if (!scenario_.elements) bad_input("elements is required");
  const Count listed = std::ssize(scenario_.elements->values);
  if (!scenario_.given.contains(Key::world_size))
    scenario_.world_size = std::min(listed, kMaxWorldSize);
  if (listed > 1 && listed != scenario_.world_size) {
    bad_input("elements lists {} ranks, but world_size is {}", listed, scenario_.world_size);
  }
  if (!std::has_single_bit(static_cast<std::uint64_t>(scenario_.element_bytes))) {
    bad_input("element_bytes must be 1, 2, 4 or 8, not {}", scenario_.element_bytes);
  }
}

RingResult check_ring(const Ring& ring, const Policy& policy) {
  RingResult result;
  try {
    Budget budget(policy.budget);
    result.chunks = list_chunks(ring, budget);
    judge_chunks(result.chunks, ring.elements(0), result.judgement);
  } catch (const OverBudget&) {
    result.judgement.doubts.insert(Doubt::over_budget);
    result.outcome = Outcome::unknown;
  }
  result.judgement.conclude(policy);
  return result;
}

}  // namespace lockstep
