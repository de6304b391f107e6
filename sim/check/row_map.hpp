// Who reads which rows, in a bounded number of lanes and bins. Its cost does not depend on the
// number of rows, and a bin's counts are exact, so one unread row in a billion still shows.
#pragma once

#include "sim/check/plan.hpp"

namespace lockstep::check {

struct RowMap {
  static constexpr Count kMostBins = 160;
  static constexpr Count kMostLanes = 16;

  struct Bin {
    Count read = 0;           ///< Rows that are read at least once.
    Count repeated = 0;       ///< Rows that are read more than once.
    Count first = kMaxCount;  ///< The rows that are read lie in [first, end).
    Count end = 0;
  };
  using Bins = std::vector<Bin>;

  /// Neighbouring ranks, or neighbouring workers of one rank.
  struct Lane {
    RankSet::Range ranks;
    std::optional<RankSet::Range> workers;
    Count reads = 0;
    Bins bins;
  };

  /// The first row of each bin, and then the total.
  std::vector<Count> edges;

  std::vector<Lane> lanes;
  Bins consumed;  ///< The rows read before the scenario's checkpoint. Empty if it has none.
  Bins whole_job;
};

/// Maps the first epoch. `selection` narrows the lanes, but not `whole_job`. Returns nothing if
/// there are no rows or no counts, or if the map would take too long.
std::optional<RowMap> map_rows(const Job& job, const CheckResult& checked,
                               const PlanSelection& selection = {});

}  // namespace lockstep::check
