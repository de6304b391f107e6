#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

void lay_out(const Pass& pass, LayoutSink& sink) {
  const Count rows =
      pass.variant == "pad" ? ceil_div(pass.total, pass.ranks) : pass.total / pass.ranks;
  for (Count rank = 0; rank < pass.ranks;) {
    RankLayout& layout = sink.begin_shared_rank();
    add_wrapping(layout.streams[0], rank, pass.ranks, rows, pass.total);
    layout.cut(pass.batch, pass.drop_under);
    layout.declared_steps = layout.batches();
    rank += sink.end_ranks(
        pass.total < pass.ranks ? 1 : ranks_until(pass, rank, {pass.total % pass.ranks}));
  }
}

constexpr std::array kVariants{

    Variant{
        .name = "pad",
        .about = "DistributedSampler(drop_last=False), its default: repeats rows to even the ranks",
        .alternatives = "truncate"},
    Variant{.name = "truncate",
            .about = "DistributedSampler(drop_last=True): drops rows to even the ranks",
            .promises = {Promise::no_repeats},
            .alternatives = "pad"},
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::strategy,
     "Load a map-style dataset with `DataLoader(dataset, batch_size={batch_size}, "
     "sampler=DistributedSampler(dataset), drop_last={DropLast})`."},
    {Key::variant, "Use `DistributedSampler(dataset, drop_last=False)`.", "pad"},
    {Key::variant, "Use `DistributedSampler(dataset, drop_last=True)`.", "truncate"},
});

}  // namespace

const Strategy kTorchSampler{
    .name = "torch-sampler",
    .library = "PyTorch 2.13.0",
    .call = "DataLoader(dataset, sampler=DistributedSampler(dataset))",
    .variants = kVariants,
    .keys = {Key::num_workers, Key::drop_last},
    .promises = {Promise::in_bounds, Promise::equal_steps, Promise::one_short_batch,
                 Promise::worker_balance},
    .lay_out = lay_out,
    .period = period_by_rank,
    .spellings = kSpellings,
};

}  // namespace lockstep::inline model::strategies
