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

  Count row(Count position) const {
    const auto index = std::ranges::upper_bound(ends_, position) - ends_.begin();
    return shards_[index].first + (position - (ends_[index] - shards_[index].count));
  }

  Count end = 0;

 private:
  std::vector<Run> shards_;
  std::vector<Count> ends_;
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
