#include "sim/base/error.hpp"
#include "sim/model/loaders/libraries/shard_list.hpp"
#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

constexpr std::array kVariants{
    Variant{.name = "scatter",
            .about = "text, with the length fixed; batch_size must be 1",
            .promises = {Promise::no_repeats},
            .alternatives = "scatter-total-len replicate",
            .largest_batch = 1},
    Variant{.name = "scatter-total-len",
            .about = "text, before the fix (faf8ad8); batch_size must be 1",
            .promises = {Promise::no_repeats},
            .alternatives = "scatter replicate",
            .largest_batch = 1},
    Variant{.name = "replicate",
            .about = "text, every rank takes all the shards; batch_size must be 1",
            .promises = {Promise::equal_steps},
            .alternatives = "scatter scatter-total-len",
            .largest_batch = 1},
    Variant{.name = "asr-scatter",
            .about = "speech, any batch size",
            .promises = {Promise::no_repeats},
            .assumes =
                "no row is filtered by duration, which NeMo does after sharding (give keep_rate), "
                "and the pass is not cut at NeMo's step cap (give --trainer lightning)"},
};

struct Lengths {
  Count loader = 0;
  Count cap = kMaxCount;  // The limit on batches that NeMo sets.
};

Lengths lengths(const Pass& pass) {
  if (pass.variant == "scatter-total-len") return {pass.total / pass.ranks};
  if (pass.variant == "replicate") return {pass.total, ceil_div(pass.total, pass.ranks)};
  if (pass.variant == "scatter") {
    const Count if_shards_equal = pass.total / pass.sources * (pass.sources / pass.ranks);
    return {if_shards_equal * pass.ranks, if_shards_equal};
  }
  return {pass.shape.drop_last ? pass.total / pass.batch : ceil_div(pass.total, pass.batch),
          ceil_div(pass.total, pass.ranks * pass.batch)};
}

void lay_out(const Pass& pass, LayoutSink& sink) {
  const bool replicates = pass.variant == "replicate";
  if (!replicates && pass.sources < pass.ranks) return sink.raise("fewer shards than ranks");
  const Count shards = replicates ? pass.sources : pass.sources / pass.ranks;
  const auto lists = replicates ? shards_by_worker(pass, sink) : std::vector<ShardList>();
  if (!pass.renumbers()) sink.budget().expect(pass.ranks * shards);
  const Lengths told = lengths(pass);
  sink.facts.loader_len = told.loader;
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    if (!replicates) assign_sources(pass, layout, rank * shards, (rank + 1) * shards, 1);
    for (std::size_t worker = 0; worker < lists.size(); ++worker)
      lists[worker].for_each_run(Run::range(0, lists[worker].end),
                                 [&](const Run& run) { layout.streams[worker].add(run); });
    layout.cut(pass.batch, pass.drop_under);
    layout.declared_steps = std::min(told.loader, told.cap);
    sink.end_rank();
  }
}

std::optional<ShuffleBounds> shuffle_bounds(const Pass& pass, Count /*batch_limit*/) {
  if (pass.variant != "replicate")
    return bounds_of_round_robin(pass, [&](Count) { return pass.sources / pass.ranks; });
  // Every rank yields all the rows, one to a batch.
  return ShuffleBounds{.fewest_batches = pass.total,
                       .most_batches = pass.total,
                       .smallest_batch = 1,
                       .most_repeated = saturating_mul(pass.total, pass.ranks - 1)};
}

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::variant, "Set shard_strategy: scatter in train_ds, with NeMo from pull request 4553 on.",
     "scatter"},
    {Key::variant, "Set shard_strategy: scatter in train_ds, with NeMo before pull request 4553.",
     "scatter-total-len"},
    {Key::variant, "Set shard_strategy: replicate in train_ds.", "replicate"},
    {Key::drop_last, "Set drop_last: {value} in the dataset's config."},
    {Key::batch_size, "Set batch_size: {value} in the dataset's config."},
    {Key::num_workers, "Set num_workers: {value} in the dataset's config."},
    {Key::limit_batches, "Set trainer.limit_{stage}_batches={value}."},
    {Key::world_size, "Make trainer.devices times trainer.num_nodes {value}."},
});

}  // namespace

const Strategy kNemoTarred{
    .name = "nemo-tarred",
    .library = "NeMo at pull request 4553 (7890979), webdataset 0.1.62",
    .call = "its tarred translation and speech datasets",
    .variants = kVariants,
    .keys = {Key::num_workers, Key::drop_last},
    .promises = {Promise::in_bounds, Promise::one_interval},
    .lay_out = lay_out,
    .shuffle_bounds = shuffle_bounds,

    .spellings = kSpellings,
    .never_advised = {Key::join},
};

}  // namespace lockstep::inline model::strategies
