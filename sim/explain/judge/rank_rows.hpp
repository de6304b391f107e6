// The table of a report: one row for each set of ranks that ended alike.
#pragma once

#include <vector>

#include "sim/explain/judge/replay.hpp"

namespace lockstep::explain {

/// The ranks must be ascending.
RankSet rank_set(const std::vector<Count>& ranks);

/// Puts together the ranks that ended in the same state. `suspects` is ascending. `missed` is the
/// call that the others waited in, if there is one.
std::vector<RankRow> rank_rows_of(const Evidence& evidence, const Scene& scene,
                                  const Ruling& ruling, const std::vector<Count>& suspects,
                                  const std::optional<Call>& missed);

}  // namespace lockstep::explain
