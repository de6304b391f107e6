#include "sim/ring/extent.hpp"

#include <algorithm>

#include "sim/base/arithmetic.hpp"

namespace lockstep::ring {
namespace {

// Two calls show every effect that a call can have on the next, and likewise two passes.
constexpr Count kRepeats = 2;

/// Returns the share of the budget that keeps a ring's check to about a second. The cap keeps calls
/// and credits within 32 bits.
Count allowance(Count budget) {
  constexpr Count kShare = 100;
  return std::min({budget, std::max(budget, kDefaultBudget) / kShare, Count{1} << 29});
}

Count fewest_passes(const RingProtocol& protocol) {
  Count fewest = kMaxCount;
  for (Count rank = 0; rank < protocol.world_size(); ++rank)
    fewest = std::min(fewest, protocol.passes(rank));
  return fewest;
}

/// Whether some chunk of the rank takes more than one tile. None is longer than in the first pass.
bool splits_chunks(const RingProtocol& protocol, Count rank) {
  const RingPartition partition = protocol.ring().partition(rank);
  for (Count index = 0; index < protocol.world_size(); ++index) {
    const RingChunk chunk = partition.chunk(index, 0);
    if (chunk.end - chunk.start > protocol.ring().scenario().tile) return true;
  }
  return false;
}

/// The rounds and tiles of one order, over all ranks.
Count work(const RingProtocol& protocol, const Extent& extent) {
  const Ring& ring = protocol.ring();
  const std::vector<Count>& lengths = ring.scenario().elements->values;
  const Count longest = std::ranges::max_element(lengths) - lengths.begin();

  // No rank can run more than one pass beyond the rank with the fewest.
  const Count passes = std::min(protocol.passes(longest), fewest_passes(protocol) + 1);
  Count each_round = saturating_mul(passes - extent.first_pass, protocol.world_size());
  if (protocol.rounds() == 0) return saturating_mul(extent.calls, each_round);
  if (extent.moves == RingMoves::tiles && splits_chunks(protocol, longest)) {
    const Count end = ring.partition(longest).chunk(protocol.world_size() - 1, passes - 1).end;
    const Count elements = end - pass_start(ring, extent.first_pass);
    each_round = saturating_add(each_round, elements / ring.scenario().tile);
  }
  return saturating_mul(extent.calls, saturating_mul(each_round, protocol.rounds()));
}

}  // namespace

Count first_distinct_pass(const RingProtocol& protocol) {
  return std::max<Count>(0, fewest_passes(protocol) - kRepeats);
}

std::optional<Extent> choose_extent(const RingProtocol& protocol, Count budget) {
  const Count most = allowance(budget);
  const Count ample = most / 4;  // Tile detail and extra orders get only part of the budget.
  // A large ring may take ten times as long, since the choice is then between that and no verdict.
  const Count most_for_any = std::min({budget, 10 * most, Count{1} << 29});
  const Count calls = protocol.ring().scenario().calls;
  const Count few_calls = std::min(calls, kRepeats);
  const Count late_pass = first_distinct_pass(protocol);

  for (Extent extent : {Extent{RingMoves::tiles, calls, 0}, Extent{RingMoves::tiles, few_calls, 0},
                        Extent{RingMoves::tiles, few_calls, late_pass},
                        Extent{RingMoves::chunks, few_calls, late_pass}}) {
    const Count needed = work(protocol, extent);
    if (needed > (extent.moves == RingMoves::tiles ? ample : most_for_any)) continue;
    if (extent.moves == RingMoves::chunks &&
        needed == work(protocol, {RingMoves::tiles, few_calls, late_pass}))
      extent.moves = RingMoves::tiles;
    extent.orders = 1 + ample / needed;
    extent.budget = 3 * std::max(most, needed);
    return extent;
  }
  return std::nullopt;
}

}  // namespace lockstep::ring
