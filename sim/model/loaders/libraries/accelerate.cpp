#include "sim/model/loaders/libraries/accelerate_dispatch.hpp"
#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

/// Adds the rank's full batch of each round. The last round is padded from the start of the data.
void add_rounds(const Pass& pass, Stream& stream, Count rank, Count batch) {
  const Count round = batch * pass.ranks;
  const Count left_over = pass.total % round;
  const Count whole = pass.total - left_over;
  stream.add(Run::strided(rank * batch, whole / pass.ranks, batch, round));
  if (left_over == 0 || pass.shape.drop_last) return;

  const Count offset = rank * batch;
  const Count first = offset < left_over ? whole + offset : (offset - left_over) % pass.total;
  const Count ahead = std::min(batch, pass.total - first);
  stream.add(Run::range(first, ahead));
  stream.add(Run::range(0, std::min(batch - ahead, first)));
  stream.cycled_to = add_reads(whole / pass.ranks, batch);  // Data under one batch repeats.
}

void lay_out(const Pass& pass, LayoutSink& sink) {
  if (pass.variant.starts_with("dispatch")) return lay_out_dispatch(pass, sink);
  const bool splits = pass.variant == "split-batches";
  const bool iterable = pass.variant == "iterable";
  if (splits && pass.batch % pass.ranks != 0)
    return sink.raise("batch size is not a multiple of the world size");
  const Count batch = splits ? pass.batch / pass.ranks : pass.batch;
  const bool in_rounds = pass.ranks > 1 && (pass.variant != "uneven" || pass.shape.drop_last);

  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = iterable ? sink.begin_rank(pass.workers) : sink.begin_shared_rank();
    for (Stream& stream : layout.streams) {
      if (in_rounds) {
        add_rounds(pass, stream, rank, batch);
      } else {
        stream.add(round_robin_blocks(pass.total, batch, rank, pass.ranks));
      }
    }
    layout.cut(batch, pass.drop_under);
    if (!iterable) layout.declared_steps = layout.batches();
    sink.end_rank();
  }
}

std::optional<ShuffleBounds> shuffle_bounds(const Pass& pass, Count /*batch_limit*/) {
  if (pass.workers > 1) return dispatch_bounds(pass);
  return ShuffleBounds{.same_in_every_order = true};
}

Count share_of_batch(const Scenario& scenario) {
  return ceil_div(scenario.batch_size, scenario.world_size);
}

std::optional<Period> period(const Pass& pass) {
  const bool workers_repeat = pass.variant == "iterable" && pass.workers > 1;
  return pass.variant.starts_with("dispatch") || workers_repeat ? std::nullopt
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
            .alternatives = "even uneven dispatch dispatch-unsharded"},
    Variant{.name = "dispatch",
            .about = "a stream, by default: rank 0 loads for all, and its workers split the shards",
            .promises = {Promise::equal_steps},
            .alternatives = "even uneven iterable dispatch-unsharded",
            .shuffle_bounds = shuffle_bounds},
    Variant{.name = "dispatch-unsharded",
            .about = "as dispatch, but each of rank 0's workers yields all the rows",
            .promises = {Promise::equal_steps},
            .alternatives = "even uneven iterable dispatch"},
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::variant,
     "Prepare a map-style dataset with "
     "Accelerator(dataloader_config=DataLoaderConfiguration(even_batches=True)).",
     "even"},
    {Key::variant,
     "Prepare a map-style dataset with "
     "Accelerator(dataloader_config=DataLoaderConfiguration(even_batches=False)).",
     "uneven"},
    {Key::variant,
     "Prepare a plain IterableDataset with DataLoaderConfiguration(dispatch_batches=False).",
     "iterable"},
    {Key::variant,
     "Prepare an IterableDataset whose workers split the shards, with "
     "DataLoaderConfiguration(dispatch_batches=True).",
     "dispatch"},
    {Key::variant,
     "Prepare an IterableDataset whose workers all yield every row, with "
     "DataLoaderConfiguration(dispatch_batches=True).",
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
};

}  // namespace lockstep::inline model::strategies
