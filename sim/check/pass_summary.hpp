// The facts about one pass that the findings depend on.
#pragma once

#include <span>

#include "sim/check/coverage.hpp"
#include "sim/model/findings/finding.hpp"
#include "sim/model/layout/sink.hpp"
#include "sim/model/loaders/limits.hpp"
#include "sim/model/loops/loop.hpp"

namespace lockstep::check {

/// With `counts`, a finding does not say at which row, or at which collective, the fault lies.
/// Finding that can take the longest.
enum class Detail { counts, rows };

/// Consecutive ranks with the same batch sizes and declared length.
struct RankGroup {
  Count first = 0;
  Count ranks = 0;
  Count steps = 0;
  std::optional<Count> declared_steps;
  Count batches_past_length = 0;  ///< Those that a trainer which stops at the length never takes.
  bool stalls = false;
  std::size_t first_run = 0;
  std::size_t runs = 0;
};

class PassSummary {
 public:
  void clear() {
    loader = {};
    fewest_batches = smallest_batch = kMaxCount;
    batch_size = most_batches = widest_gap = 0;
    rows = {};
    work = {};
    skewed_ranks.clear();
    workers_drop_last = false;
    limit = {};
    groups_.clear();
    runs_.clear();
  }

  /// Ranks must be added in order, from 0.
  void add_rank(std::span<const BatchRun> rank_batches, const std::optional<Count>& declared_steps,
                bool stalls = false, Count batches_past_length = 0, Count ranks = 1) {
    if (!groups_.empty()) {
      RankGroup& last = groups_.back();
      if (std::ranges::equal(batches(last), rank_batches) &&
          last.declared_steps == declared_steps && last.stalls == stalls &&
          last.batches_past_length == batches_past_length) {
        last.ranks += ranks;
        return;
      }
    }
    add_group(rank_batches, declared_steps, stalls);
    groups_.back().batches_past_length = batches_past_length;
    groups_.back().ranks = ranks;
  }

  /// Marks the rank as skewed if its workers' row counts differ by more than a batch.
  void add_worker_gap(Count rank, const RankTotals& totals, Count ranks = 1) {
    const Count gap = totals.most_rows - totals.fewest_rows;
    if (gap <= batch_size) return;
    skewed_ranks.add(rank, ranks);
    widest_gap = std::max(widest_gap, gap);
  }

  std::span<const RankGroup> groups() const { return groups_; }

  std::span<const BatchRun> batches(const RankGroup& group) const {
    return {runs_.data() + group.first_run, group.runs};
  }

  const RankGroup& group_of(Count rank) const {
    return *std::prev(std::ranges::upper_bound(groups_, rank, {}, &RankGroup::first));
  }
  bool is_uneven() const { return fewest_batches != most_batches; }
  Count fewest_optimizer_steps(const Loop& loop) const;

  /// Calls visit(group) once for each rank.
  template <class Visit>
  void for_each_rank(Visit&& visit) const {
    for (const RankGroup& group : groups_) {
      for (Count rank = 0; rank < group.ranks; ++rank) visit(group);
    }
  }

  LoaderFacts loader;
  Count batch_size = 0;
  Count fewest_batches = kMaxCount;
  Count most_batches = 0;
  Count smallest_batch = kMaxCount;
  RowCounts rows;
  RankSet skewed_ranks;
  Count widest_gap = 0;
  bool workers_drop_last = false;

  LimitEffect limit;

  /// What the time of the pass depends on.
  struct Work {
    Count rows = 0;
    Count most_rank_rows = 0;
    Count most_stream_batches = 0;  ///< Of the workers that have a stream to themselves.
  } work;

 private:
  void add_group(std::span<const BatchRun> rank_batches, const std::optional<Count>& declared_steps,
                 bool stalls);

  std::vector<RankGroup> groups_;
  std::vector<BatchRun> runs_;
};

}  // namespace lockstep::check
