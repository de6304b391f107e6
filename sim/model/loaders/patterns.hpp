// Ways of assigning rows to ranks and workers that several loaders share.
#pragma once

#include "sim/model/loaders/strategy.hpp"

namespace lockstep::inline model {

/// A rank's part of rows [0, rows) when they are split round-robin, `block` rows at a time.
inline Run round_robin_blocks(Count rows, Count block, Count rank, Count ranks) {
  const Count round = block * ranks;
  const Count count =
      rows / round * block + std::clamp<Count>(rows % round - rank * block, 0, block);
  return Run::strided(rank * block, count, block, round);
}

/// Counts the ranks from `rank` up to the next of `changes`, or to the end. See end_ranks.
inline Count ranks_until(const Pass& pass, Count rank, std::initializer_list<Count> changes) {
  Count end = pass.ranks;
  for (const Count change : changes) end = change > rank ? std::min(end, change) : end;
  return end - rank;
}

/// Adds the rows (first + j * stride) mod total, for j under `count`: how samplers pad.
inline void add_wrapping(Stream& stream, Count first, Count stride, Count count, Count total) {
  while (count > 0) {
    first %= total;
    const Count rows = std::min(count, ceil_div(total - first, stride));
    stream.add(Run::strided(first, rows, 1, stride));
    first = (stride - (total - first) % stride) % stride;
    count -= rows;
  }
}

/// Assigns the sources first, first + step, ... below `end` to a rank's workers round-robin.
inline void assign_sources(const Pass& pass, RankLayout& layout, Count first, Count end,
                           Count step) {
  std::size_t worker = 0;
  for (Count source = first; source < end; source += step) {
    layout.streams[worker].add(pass.whole_source(source));
    if (++worker == layout.streams.size()) worker = 0;
  }
}

/// The rows that `readers` readers consume in one optimizer step.
inline Count step_rows(const Pass& pass, Count readers) {
  return saturating_mul(readers * pass.batch, pass.scenario.grad_accum);
}

/// The period of a loader that splits rows or batches round-robin over the ranks.
inline std::optional<Period> period_by_rank(const Pass& pass) {
  return Period{step_rows(pass, pass.ranks), pass.ranks};
}

/// The period of a loader that splits rows round-robin over all the workers of the job.
inline std::optional<Period> period_by_worker(const Pass& pass) {
  return Period{step_rows(pass, pass.ranks * pass.workers), pass.ranks * pass.workers};
}

/// A loader that assigns whole sources gives new rows to one rank, so only W = 1 has a period.
inline std::optional<Period> period_if_alone(const Pass& pass) {
  return pass.ranks == 1 ? std::optional(Period{step_rows(pass, 1)}) : std::nullopt;
}

/// The runs of a loader that gives each worker a part of each source.
inline Count runs_of_shares(const Pass& pass) {
  return pass.renumbers() ? pass.workers : pass.ranks * pass.workers * pass.sources;
}

/// The shuffle bounds of a loader that assigns shard_count(rank) whole sources to each rank, and
/// splits those round-robin over its workers. Sources that are left over go unread.
template <class ShardCount>
ShuffleBounds bounds_of_round_robin(const Pass& pass, ShardCount shard_count) {
  const SourceSums sums(pass.scenario.rows);
  BoundsBuilder builder(pass.batch, pass.drop_under, sums.divisor());
  std::vector<Count> shard_counts(pass.workers);
  Count left_over = pass.sources;
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    for (Count worker = 0; worker < pass.workers; ++worker)
      shard_counts[worker] = round_robin_share(shard_count(rank), worker, pass.workers);
    builder.add_rank(shard_counts, sums);
    left_over -= shard_count(rank);
  }
  builder.shuffle_bounds.most_unread =
      saturating_add(builder.shuffle_bounds.most_unread, sums.most(left_over));
  return builder.shuffle_bounds;
}

}  // namespace lockstep::inline model
