#include "sim/model/loaders/libraries/accelerate_dispatch.hpp"
#include "sim/model/loaders/libraries/shard_list.hpp"
#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

/// Adds the rank's batch of each round of `rows` rows. The last round is completed from their
/// start. Returns the stream's `cycled_to`.
template <class Add>
std::optional<Count> add_rounds(const Pass& pass, Count rows, Count rank, Count batch, Add add) {
  if (pass.ranks == 1 || (pass.variant == "uneven" && !pass.shape.drop_last)) {
    add(round_robin_blocks(rows, batch, rank, pass.ranks));
    return std::nullopt;
  }
  const Count round = batch * pass.ranks;
  const Count left_over = rows % round;
  const Count whole = rows - left_over;
  add(Run::strided(rank * batch, whole / pass.ranks, batch, round));
  if (left_over == 0 || pass.shape.drop_last) return std::nullopt;
  const Count offset = rank * batch;
  const Count first = offset < left_over ? whole + offset : (offset - left_over) % rows;
  const Count ahead = std::min(batch, rows - first);
  add(Run::range(first, ahead));
  add(Run::range(0, std::min(batch - ahead, first)));
  return add_reads(whole / pass.ranks,
                   batch);  // The stream goes round if it has less than a batch.
}

/// Counts the ranks from this one on to which add_rounds gives alike rows. See end_ranks.
Count ranks_alike(const Pass& pass, Count rows, Count rank, Count batch) {
  const Count round = pass.ranks * batch;
  if (rows > 0 && rows < round) return 1;
  const Count partial = rows % round / batch;  // This rank's last batch straddles the end.
  return ranks_until(pass, rank, {partial, partial + 1});
}

bool assigns_shards(const Pass& pass) { return pass.sources > pass.ranks; }

/// A `datasets` stream. With more shards than ranks, each rank takes a contiguous part of them.
/// Otherwise the workers split the shards, and each worker's rows are shared out in rounds.
void lay_out_shards(const Pass& pass, LayoutSink& sink) {
  const auto workers =
      assigns_shards(pass) ? std::vector<ShardList>() : shards_by_worker(pass, sink);
  if (!workers.empty()) sink.facts.loads_per_row = pass.ranks;
  Count first = 0;
  for (Count rank = 0; rank < pass.ranks;) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    Count alike = !workers.empty() && pass.renumbers() ? pass.ranks - rank : 1;
    const Count end = first + round_robin_share(pass.sources, rank, pass.ranks);
    if (workers.empty()) assign_sources(pass, layout, first, end, 1);
    first = end;
    for (std::size_t worker = 0; worker < workers.size(); ++worker) {
      Stream& stream = layout.streams[worker];
      stream.cycled_to =
          add_rounds(pass, workers[worker].end, rank, pass.batch, [&](const Run& positions) {
            workers[worker].for_each_run(positions, [&](const Run& run) { stream.add(run); });
          });
      alike = std::min(alike, ranks_alike(pass, workers[worker].end, rank, pass.batch));
    }
    layout.cut(pass.batch, pass.drop_under);
    rank += sink.end_ranks(alike);
  }
}

void lay_out(const Pass& pass, LayoutSink& sink) {
  if (pass.variant.starts_with("dispatch")) return lay_out_dispatch(pass, sink);
  if (pass.variant == "shard") return lay_out_shards(pass, sink);
  const bool splits = pass.variant == "split-batches";
  const bool iterable = pass.variant == "iterable";
  if (splits && pass.batch % pass.ranks != 0)
    return sink.raise("batch size is not a multiple of the world size");
  const Count batch = splits ? pass.batch / pass.ranks : pass.batch;

  if (iterable) sink.facts.loads_per_row = pass.ranks;
  for (Count rank = 0; rank < pass.ranks;) {
    RankLayout& layout = iterable ? sink.begin_rank(pass.workers) : sink.begin_shared_rank();
    for (Stream& stream : layout.streams)
      stream.cycled_to =
          add_rounds(pass, pass.total, rank, batch, [&](const Run& run) { stream.add(run); });
    layout.cut(batch, pass.drop_under);
    if (!iterable) layout.declared_steps = layout.batches();
    rank += sink.end_ranks(ranks_alike(pass, pass.total, rank, batch));
  }
}

std::optional<ShuffleBounds> shuffle_bounds(const Pass& pass, Count /*batch_limit*/) {
  if (pass.workers > 1) return dispatch_bounds(pass);
  return ShuffleBounds{.same_in_every_order = true};
}

std::optional<ShuffleBounds> shard_bounds(const Pass& pass, Count /*batch_limit*/) {
  if (assigns_shards(pass))
    return bounds_of_round_robin(
        pass, [&](Count rank) { return round_robin_share(pass.sources, rank, pass.ranks); });
  if (pass.workers > 1) return std::nullopt;
  return ShuffleBounds{.same_in_every_order = true};
}

/// accelerate calls set_epoch, and from the second epoch on that shuffles a stream's shards.
bool has_later_epochs(const Loop& loop) { return loop.epochs > 1; }

Count share_of_batch(const Scenario& scenario) {
  return ceil_div(scenario.batch_size, scenario.world_size);
}

std::optional<Period> period(const Pass& pass) {
  const bool workers_repeat = pass.variant == "iterable" && pass.workers > 1;
  return pass.variant.starts_with("dispatch") || pass.variant == "shard" || workers_repeat
             ? std::nullopt
             : period_by_rank(pass);
}

constexpr std::array kVariants{

    Variant{.name = "even",
            .about = "map-style, even_batches=True: fills the last round from the start",
            .promises = {Promise::equal_steps, Promise::worker_balance},
            .alternatives = "uneven"},
    Variant{.name = "uneven",
            .about = "map-style, even_batches=False: pads nothing",
            .promises = {Promise::no_repeats, Promise::worker_balance},
            .alternatives = "even"},
    Variant{.name = "split-batches",
            .about = "map-style, split_batches=True: batch_size is that of the whole job",
            .promises = {Promise::equal_steps, Promise::worker_balance},
            .rank_batch = share_of_batch},
    Variant{.name = "iterable",
            .about = "a plain IterableDataset with dispatch_batches=False",
            .promises = {Promise::equal_steps, Promise::worker_balance},
            .alternatives = "even uneven dispatch dispatch-unsharded",
            .needs_length = {Key::coverage}},
    Variant{.name = "shard",
            .about = "a stream from `datasets` with dispatch_batches=False: whole shards, if there "
                     "are more than ranks",
            .alternatives = "even dispatch",
            .shuffles = has_later_epochs,
            .needs_length = {Key::coverage},
            .shuffle_bounds = shard_bounds},
    Variant{.name = "dispatch",
            .about = "a stream, by default: rank 0 loads for all, and its workers split the shards",
            .promises = {Promise::equal_steps},
            .alternatives = "even uneven iterable dispatch-unsharded",
            .before_split = {Key::keep_rate, Key::batch_cost_size},
            .shuffle_bounds = shuffle_bounds},
    Variant{.name = "dispatch-unsharded",
            .about = "as dispatch, but each of rank 0's workers yields all the rows",
            .promises = {Promise::equal_steps},
            .alternatives = "even uneven iterable dispatch",
            .before_split = {Key::keep_rate, Key::batch_cost_size}},
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::variant,
     "Prepare a map-style dataset with "
     "`Accelerator(dataloader_config=DataLoaderConfiguration(even_batches=True))`.",
     "even"},
    {Key::variant,
     "Prepare a map-style dataset with "
     "`Accelerator(dataloader_config=DataLoaderConfiguration(even_batches=False))`.",
     "uneven"},
    {Key::variant,
     "Prepare a plain IterableDataset with `DataLoaderConfiguration(dispatch_batches=False)`.",
     "iterable"},
    {Key::variant,
     "Prepare an IterableDataset whose workers split the shards, with "
     "`DataLoaderConfiguration(dispatch_batches=True)`.",
     "dispatch"},
    {Key::variant,
     "Prepare an IterableDataset whose workers all yield every row, with "
     "`DataLoaderConfiguration(dispatch_batches=True)`.",
     "dispatch-unsharded"},
    {Key::join, "Run the loop inside `with accelerator.join_uneven_inputs([model]):`."},
    {Key::world_size, "Use accelerate launch --num_processes {value}."},
});

}  // namespace

const Strategy kAccelerate{
    .name = "accelerate",
    .library = "accelerate 1.13.0",
    .call = "Accelerator.prepare(DataLoader(dataset))",
    .variants = kVariants,
    .keys = {Key::num_workers, Key::drop_last},
    .promises = {Promise::in_bounds},
    .lay_out = lay_out,
    .period = period,
    .spellings = kSpellings,
    .when_replaced = "Leave that loader out of accelerator.prepare, which would shard it again.",
};

}  // namespace lockstep::inline model::strategies
