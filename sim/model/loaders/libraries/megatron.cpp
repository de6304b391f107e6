#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

constexpr std::array kVariants{
    Variant{"sequential", "batch_size is the micro batch, world_size the data-parallel size"},
};

void lay_out(const Pass& pass, LayoutSink& sink) {
  if (pass.total == 0) return sink.raise("the dataset is empty");
  const Count left_over = pass.total % (pass.ranks * pass.batch);
  if (!pass.shape.drop_last && left_over > 0 && left_over <= (pass.ranks - 1) * pass.batch) {
    return sink.raise("a rank gets an empty last batch");
  }
  const Count rows = pass.shape.drop_last ? pass.total - left_over : pass.total;
  for (Count rank = 0; rank < pass.ranks;) {
    RankLayout& layout = sink.begin_shared_rank();
    layout.streams[0].add(round_robin_blocks(rows, pass.batch, rank, pass.ranks));
    layout.cut(pass.batch, 0);
    layout.declared_steps = pass.total;  // The sampler reports its rows, not its batches.
    rank +=
        sink.end_ranks(ranks_until(pass, rank, {pass.ranks - 1}));  // Only the last may be short.
  }
}

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::drop_last, "Use MegatronPretrainingSampler(..., drop_last={DropLast})."},
    {Key::batch_size, "Pass --micro-batch-size {value}, and scale --global-batch-size with it."},
    {Key::num_workers, "Pass --num-workers {value}."},
    {Key::world_size, "Launch with a data-parallel size of {value}."},
});

}  // namespace

const Strategy kMegatron{
    .name = "megatron",
    .library = "Megatron-LM core 0.20.0 (d98e8a6)",
    .call = "DataLoader(dataset, batch_sampler=MegatronPretrainingSampler(...))",
    .variants = kVariants,
    .keys = {Key::num_workers, Key::drop_last},
    .promises = {Promise::in_bounds, Promise::no_repeats, Promise::equal_steps,
                 Promise::one_short_batch, Promise::worker_balance},
    .lay_out = lay_out,
    .period = period_by_rank,
    .spellings = kSpellings,
    .on_by_default = {Key::drop_last},
    .length_excuse = "it counts rows, and Megatron plans by iterations",
    .when_data_ends = "the data runs out before max_steps, and its trainer does not go round",
    .never_advised = {Key::join},
};

}  // namespace lockstep::inline model::strategies
