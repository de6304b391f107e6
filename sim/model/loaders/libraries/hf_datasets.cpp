#include "sim/model/loaders/libraries/shard_list.hpp"
#include "sim/model/loaders/libraries/worker_parts.hpp"
#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

constexpr Count kInterleavedParts = 10;  // The default max_buffer_input_shards of .shuffle().

/// .shuffle() cuts the shards into contiguous parts, and reads those side by side. The dataset then
/// counts as having the shards of its shortest part. An unshuffled dataset is one part.
struct Parts {
  explicit Parts(const Pass& of)
      : pass(of),
        count(pass.variant == "shuffled" ? std::min(pass.sources, kInterleavedParts) : 1),
        assigns_shards(pass.sources / count % pass.ranks == 0),
        ranks(assigns_shards ? pass.ranks : 1),
        workers(std::min(pass.workers, pass.sources / count / ranks)) {}

  /// Calls visit(first, end, step) with the shards that a worker reads in each part.
  template <class Visit>
  void for_each_part(Count rank, Count worker, Visit visit) const {
    for (Count part = 0, first = 0; part < count; ++part) {
      const Count end = first + round_robin_share(pass.sources, part, count);
      visit(first + rank % ranks + worker * ranks, end, ranks * workers);
      first = end;
    }
  }

  Count shards_of(Count rank, Count worker) const {
    Count shards = 0;
    for_each_part(rank, worker, [&](Count first, Count end, Count step) {
      shards += ceil_div(end - first, step);
    });
    return shards;
  }

  const Pass& pass;
  Count count;
  bool assigns_shards;  ///< If not, every rank reads all the shards and keeps every W-th row.
  Count ranks;          ///< The ranks that the shards are split over.
  Count workers;        ///< The workers of a rank that read anything.
};

/// Adds the shards that a worker reads to a Stream or a ShardList.
template <class Shards>
void fill(const Parts& parts, Shards& shards, Count rank, Count worker) {
  parts.for_each_part(rank, worker, [&](Count first, Count end, Count step) {
    for (Count source = first; source < end; source += step)
      shards.add(parts.pass.whole_source(source));
  });
}

/// Every rank walks the same shards, and keeps every W-th row.
void lay_out_by_row(const Parts& parts, LayoutSink& sink) {
  const Pass& pass = parts.pass;
  sink.facts.loads_per_row = pass.ranks;
  sink.budget().spend(pass.sources);
  std::vector<ShardList> lists(parts.workers);
  for (Count worker = 0; worker < parts.workers; ++worker) fill(parts, lists[worker], 0, worker);
  lists = joined_if_renumbered(pass, sink, std::move(lists));
  if (pass.renumbers()) return lay_out_parts(pass, sink, parts.workers, pass.drop_under);

  sink.budget().expect(std::min(pass.total, pass.ranks * pass.sources));
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    for (Count worker = 0; worker < parts.workers; ++worker) {
      lists[worker].for_each_run(round_robin_blocks(lists[worker].end, 1, rank, pass.ranks),
                                 [&](const Run& run) { layout.streams[worker].add(run); });
    }
    layout.cut(pass.batch, pass.drop_under);
    sink.end_rank();
  }
}

void lay_out(const Pass& pass, LayoutSink& sink) {
  if (pass.scenario.begins_empty)
    return sink.raise("a file begins with an empty row group, or is an empty CSV");
  const Parts parts(pass);
  if (!parts.assigns_shards) return lay_out_by_row(parts, sink);
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    for (Count worker = 0; worker < parts.workers; ++worker)
      fill(parts, layout.streams[worker], rank, worker);
    layout.cut(pass.batch, pass.drop_under);
    sink.end_rank();
  }
}

std::optional<ShuffleBounds> shuffle_bounds(const Pass& pass, Count /*batch_limit*/) {
  const Parts parts(pass);
  if (!parts.assigns_shards && parts.workers == 1)
    return ShuffleBounds{.same_in_every_order = true};
  const SourceSums sums(pass.scenario.rows);
  BoundsBuilder builder(pass.batch, pass.drop_under, parts.assigns_shards ? sums.divisor() : 1);
  std::vector<Count> shards(parts.workers);
  std::vector<RowRange> readers(parts.workers);
  const Count share = pass.total / pass.ranks;
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    for (Count worker = 0; worker < parts.workers; ++worker) {
      shards[worker] = parts.shards_of(rank, worker);
      readers[worker] = {round_robin_share(sums.least(shards[worker]), rank, pass.ranks),
                         round_robin_share(sums.most(shards[worker]), rank, pass.ranks)};
    }
    if (parts.assigns_shards) {
      builder.add_rank(shards, sums);
    } else {  // Each worker's last, incomplete group of W rows moves the rank's total by under a
              // row.
      builder.add_rank(readers, {share - pass.workers, saturating_add(share, pass.workers)});
    }
  }
  return builder.shuffle_bounds;
}

std::optional<Period> period(const Pass& pass) {
  return Parts(pass).assigns_shards ? period_if_alone(pass) : Period{step_rows(pass, pass.ranks)};
}

constexpr std::array kVariants{
    Variant{.name = "split",
            .about = "whole shards if they divide over the ranks, else every W-th row"},
    Variant{
        .name = "shuffled",
        .about = "after .shuffle(), which regroups the shards into ten parts that are split alike",
        .shuffles = [](const Loop&) { return true; },
        .shard_groups = kInterleavedParts},
};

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

    .variant_when_shuffled = "shuffled",
};

}  // namespace lockstep::inline model::strategies
