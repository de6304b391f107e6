#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

constexpr std::array kVariants{
    Variant{"split", "whole shards if they divide over the ranks, else every W-th row"},
};

bool assigns_whole_shards(const Pass& pass) { return pass.sources % pass.ranks == 0; }

/// Each worker joins its shards into one sequence, of which the rank keeps every W-th row.
void assign_rows(const Pass& pass, RankLayout& layout, Count rank) {
  for (Count worker = 0; worker < pass.workers; ++worker) {
    Count skip = rank;
    for (Count source = worker; source < pass.sources; source += pass.workers) {
      const Run shard = pass.whole_source(source);
      const Count rows = round_robin_share(shard.count, skip, pass.ranks);
      if (rows > 0)
        layout.streams[worker].add(Run::strided(shard.first + skip, rows, 1, pass.ranks));
      skip -= shard.count % pass.ranks;
      if (skip < 0) skip += pass.ranks;
    }
  }
}

void lay_out(const Pass& pass, LayoutSink& sink) {
  if (pass.scenario.begins_empty)
    return sink.raise("a file begins with an empty row group, or is an empty CSV");
  const bool whole_shards = assigns_whole_shards(pass);
  if (!whole_shards) sink.budget().spend(pass.ranks * pass.sources);
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    if (whole_shards) {
      assign_sources(pass, layout, rank, pass.sources, pass.ranks);
    } else {
      assign_rows(pass, layout, rank);
    }
    layout.cut(pass.batch, pass.drop_under);
    sink.end_rank();
  }
}

std::optional<ShuffleBounds> shuffle_bounds(const Pass& pass, Count /*batch_limit*/) {
  if (assigns_whole_shards(pass))
    return bounds_of_round_robin(pass, [&](Count) { return pass.sources / pass.ranks; });
  if (pass.workers == 1) return ShuffleBounds{.same_in_every_order = true};
  const SourceSums sums(pass.scenario.rows);
  BoundsBuilder builder(pass.batch, pass.drop_under, 1);
  std::vector<RowRange> readers(pass.workers);
  const Count share = pass.total / pass.ranks;
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    for (Count worker = 0; worker < pass.workers; ++worker) {
      const Count shard_count = round_robin_share(pass.sources, worker, pass.workers);
      readers[worker] = {round_robin_share(sums.least(shard_count), rank, pass.ranks),
                         round_robin_share(sums.most(shard_count), rank, pass.ranks)};
    }
    // Each worker's last, incomplete group moves the rank's total by under a row.
    builder.add_rank(readers, {share - pass.workers, saturating_add(share, pass.workers)});
  }
  return builder.shuffle_bounds;
}

std::optional<Period> period(const Pass& pass) {
  return assigns_whole_shards(pass) ? period_if_alone(pass) : Period{step_rows(pass, pass.ranks)};
}

Count runs(const Pass& pass) {
  return assigns_whole_shards(pass) ? pass.sources : 2 * pass.ranks * pass.sources;
}

}  // namespace

const Strategy kHfDatasets{
    .name = "hf-datasets",
    .library = "datasets 5.0.1",
    .call = "DataLoader(split_dataset_by_node(iterable_dataset, rank, world_size))",
    .variants = kVariants,
    .keys = {Key::num_workers, Key::drop_last},
    .promises = {Promise::in_bounds, Promise::no_repeats},
    .lay_out = lay_out,
    .shuffle_bounds = shuffle_bounds,
    .period = period,
    .runs = runs,
};

}  // namespace lockstep::inline model::strategies
