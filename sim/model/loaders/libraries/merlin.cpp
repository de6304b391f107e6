#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

/// Iterates over the partitions without listing them. No partition spans two sources.
class Partitions {
 public:
  explicit Partitions(const Pass& pass)
      : pass_(pass), part_rows_(pass.scenario.part_rows.value_or(kMaxCount)) {}

  Count count() const {
    Count total = 0;
    for (Count source = 0; source < pass_.sources; ++source)
      total = add_reads(total, in_source(source));
    return total;
  }

  /// Skips `partitions` partitions, and returns the row at which the next one begins.
  Count skip(Count partitions) {
    while (source_ < pass_.sources && partitions >= in_source(source_) - passed_) {
      partitions -= in_source(source_++) - passed_;
      passed_ = 0;
    }
    if (source_ == pass_.sources) return pass_.total;
    passed_ += partitions;
    return pass_.starts[source_] + passed_ * part_rows_;
  }

 private:
  Count in_source(Count source) const {
    return std::max<Count>(1, ceil_div(pass_.whole_source(source).count, part_rows_));
  }

  const Pass& pass_;
  Count part_rows_;
  Count source_ = 0;
  Count passed_ = 0;
};

void lay_out(const Pass& pass, LayoutSink& sink) {
  Partitions partitions(pass);
  const Count count = partitions.count();
  if (count < pass.ranks) return sink.raise("fewer partitions than ranks");
  std::vector<Count>& stalled = sink.facts.stalled_ranks.emplace();
  Count first = 0;
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    const Count end = partitions.skip(ceil_div(count, pass.ranks));
    RankLayout& layout = sink.begin_shared_rank();
    layout.streams[0].add(Run::range(first, end - first));
    layout.cut(pass.batch, pass.drop_under);
    layout.declared_steps = layout.batches();
    layout.stalls = layout.batches() == 0;
    if (layout.stalls) stalled.push_back(rank);
    sink.end_rank();
    first = end;
  }
}

std::optional<ShuffleBounds> shuffle_bounds(const Pass& pass, Count /*batch_limit*/) {
  if (Partitions(pass).count() != pass.sources) return std::nullopt;
  const Count shard_count = ceil_div(pass.sources, pass.ranks);
  ShuffleBounds bounds = bounds_of_round_robin(pass, [&](Count rank) {
    return std::clamp<Count>(pass.sources - rank * shard_count, 0, shard_count);
  });
  bounds.length_is_true = true;
  if (bounds.fewest_batches == 0) return std::nullopt;
  return bounds;
}

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::drop_last, "Use Loader(dataset, ..., drop_last={DropLast})."},
    {Key::batch_size, "Use Loader(dataset, batch_size={value})."},
    {Key::world_size,
     "Launch with a world size of {value}, and Loader(dataset, ..., global_size={value})."},
});

}  // namespace

const Strategy kMerlin{
    .name = "merlin",
    .library = "NVIDIA Merlin dataloader (1441a12)",
    .call = "Loader(dataset, global_size=world_size, global_rank=rank)",
    .keys = {Key::drop_last, Key::part_rows},
    .promises = {Promise::in_bounds, Promise::no_repeats, Promise::one_short_batch,
                 Promise::one_interval},
    .lay_out = lay_out,
    .shuffle_bounds = shuffle_bounds,
    .period = period_if_alone,
    .spellings = kSpellings,
};

}  // namespace lockstep::inline model::strategies
