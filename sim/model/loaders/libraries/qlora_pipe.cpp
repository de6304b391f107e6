#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

/// The rows of one rank, before global batches are selected.
Count adjusted_rows(const Pass& pass, Count accumulation) {
  if (pass.variant == "pad")
    return multiply_reads(ceil_div(pass.total, pass.ranks * accumulation), accumulation);
  return pass.shape.drop_last ? pass.total / pass.ranks : ceil_div(pass.total, pass.ranks);
}

Count kept_optimizer_steps(const Pass& pass, Count rows, Count global_batch) {
  Count optimizer_steps = ceil_div(rows, global_batch);
  if (pass.variant != "keep-if-empty")
    return pass.shape.drop_last ? rows / global_batch : optimizer_steps;
  if (optimizer_steps >= 2) --optimizer_steps;
  return pass.shape.drop_last && optimizer_steps > 0 ? optimizer_steps - 1 : optimizer_steps;
}

void lay_out(const Pass& pass, LayoutSink& sink) {
  const Count accumulation = pass.scenario.grad_accum;
  const Count global_batch = accumulation * pass.batch;
  const Count adjusted = adjusted_rows(pass, accumulation);
  const Count optimizer_steps = kept_optimizer_steps(pass, adjusted, global_batch);
  if (optimizer_steps == 0) return sink.raise("no global batch");
  const Count rows = std::min(adjusted, saturating_mul(optimizer_steps, global_batch));
  const Count short_rows = rows % global_batch;
  const Count micro = short_rows / accumulation;
  if (short_rows > 0 && micro == 0) return sink.raise("short batch has fewer rows than grad_accum");

  for (Count rank = 0; rank < pass.ranks;) {
    RankLayout& layout = sink.begin_shared_rank();
    add_wrapping(layout.streams[0], rank, pass.ranks, rows, pass.total);
    append_batches(layout.sizes, pass.batch, rows / global_batch * accumulation);
    if (short_rows > 0) {
      append_batches(layout.sizes, micro, short_rows / micro);
      if (short_rows % micro != 0) append_batches(layout.sizes, short_rows % micro, 1);
    }
    layout.cut_as_listed(pass.batch);
    layout.declared_steps = optimizer_steps * accumulation;
    const bool wraps_once = rows / 2 < pass.total / pass.ranks;
    rank += sink.end_ranks(wraps_once ? ranks_until(pass, rank, {pass.total % pass.ranks}) : 1);
  }
}

constexpr std::array kVariants{

    Variant{.name = "pad",
            .about = "20aeadd: repeats rows to fill the last global batch",
            .alternatives = "drop keep-if-empty"},
    Variant{.name = "drop",
            .about = "769e177: keeps a short last global batch unless drop_last",
            .keys = {Key::drop_last},
            .alternatives = "pad keep-if-empty"},
    Variant{.name = "keep-if-empty",
            .about = "c99c882 with a token budget: always loses the last global batch",
            .keys = {Key::drop_last},
            .alternatives = "pad drop"},
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::variant, "Use qlora-pipe from commit 20aeadd on, which pads the last global batch.",
     "pad"},
    {Key::variant, "Use the DistributedBatchSamper of commit 769e177.", "drop"},
    {Key::variant, "Use the DistributedBatchSamper of commit c99c882, with a token budget.",
     "keep-if-empty"},
    {Key::drop_last, "Use DistributedBatchSamper(..., drop_last={DropLast})."},
    {Key::batch_size, "Set train_micro_batch_size_per_gpu to {value} in the DeepSpeed config."},
    {Key::world_size, "Launch with a data-parallel size of {value}."},
});

}  // namespace

const Strategy kQloraPipe{
    .name = "qlora-pipe",
    .library = "tdrussell/qlora-pipe",
    .call = "DistributedBatchSamper in PipelineDataLoader; batch_size is the micro batch",
    .variants = kVariants,
    .promises = {Promise::in_bounds, Promise::equal_steps},
    .lay_out = lay_out,
    .period = period_by_rank,
    .spellings = kSpellings,
    .on_by_default = {Key::pipeline},
    .never_advised = {Key::join},
};

}  // namespace lockstep::inline model::strategies
