#pragma once

#include <algorithm>
#include <vector>

#include "sim/model/layout/run.hpp"

namespace lockstep::inline model::strategies {

/// The shards of one worker, end to end. A position is an index into their rows.
class ShardList {
 public:
  void add(const Run& shard) {
    if (shard.count == 0) return;
    shards_.push_back(shard);
    end += shard.count;
    ends_.push_back(end);
  }

  /// Calls visit(run) with the rows at `positions`.
  template <class Visit>
  void for_each_run(const Run& positions, Visit&& visit) const {
    for (Count done = 0; done < positions.count;) {
      const auto index = std::ranges::upper_bound(ends_, positions.row(done)) - ends_.begin();
      const Run& shard = shards_[index];
      const Count until = positions.rows_below(ends_[index]);
      positions.slice(done, until, [&](Run run) {
        run.first += shard.first - (ends_[index] - shard.count);
        visit(run);
      });
      done = until;
    }
  }

  Count end = 0;

 private:
  std::vector<Run> shards_;
  std::vector<Count> ends_;
};

}  // namespace lockstep::inline model::strategies
