#pragma once

#include <algorithm>
#include <vector>

#include "sim/model/layout/run.hpp"
#include "sim/model/loaders/strategy.hpp"

namespace lockstep::inline model::strategies {

/// The shards of one worker, end to end. A position is an index into their rows.
class ShardList {
 public:
  void add(const Run& shard) {
    if (shard.count == 0) return;
    end += shard.count;
    shards_.push_back({end, shard.first + shard.count - end});
  }

  /// Calls visit(run) with the rows at `positions`.
  template <class Visit>
  void for_each_run(const Run& positions, Visit&& visit) const {
    for (Count done = 0; done < positions.count;) {
      const Shard& shard = shard_at(positions.row(done));
      const Count until = positions.rows_below(shard.end);
      positions.slice(done, until, [&](Run run) {
        run.first += shard.offset;
        visit(run);
      });
      done = until;
    }
  }

  Count row(Count position) const { return position + shard_at(position).offset; }

  Count end = 0;

 private:
  struct Shard {
    Count end = 0;     ///< The position after its last row.
    Count offset = 0;  ///< What a position within it must be given to make a row.
  };

  const Shard& shard_at(Count position) const {
    return *std::ranges::upper_bound(shards_, position, {}, &Shard::end);
  }

  std::vector<Shard> shards_;
};

/// Returns the lists, which hold every source once and in order. If the pass is renumbered, each
/// becomes a single shard.
inline std::vector<ShardList> joined_if_renumbered(const Pass& pass, LayoutSink& sink,
                                                   std::vector<ShardList> lists) {
  if (!pass.renumbers()) return lists;
  Renumbering parts;
  std::vector<ShardList> joined(lists.size());
  for (Count part = 0; part < std::ssize(lists); ++part) {
    joined[part].add(Run::range(parts.start_of(part), lists[part].end));
    parts.ends.push_back(parts.start_of(part) + lists[part].end);
  }
  parts.real_row = [lists = std::move(lists)](Count part, Count index) {
    return lists[part].row(index);
  };
  sink.facts.renumbering = std::make_shared<Renumbering>(std::move(parts));
  return joined;
}

/// The shards of each worker, where the workers take the sources in turn.
inline std::vector<ShardList> shards_by_worker(const Pass& pass, LayoutSink& sink) {
  std::vector<ShardList> lists(pass.workers);
  sink.budget().spend(pass.sources);
  for (Count source = 0; source < pass.sources; ++source)
    lists[source % pass.workers].add(pass.whole_source(source));
  return joined_if_renumbered(pass, sink, std::move(lists));
}

}  // namespace lockstep::inline model::strategies
