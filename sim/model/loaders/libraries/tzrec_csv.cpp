#include "sim/model/loaders/libraries/tzrec.hpp"
#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

void lay_out(const Pass& pass, LayoutSink& sink) {
  if (pass.sources < pass.ranks) return sink.raise("fewer files than ranks");
  const Count threshold = drop_threshold(pass.shape);
  if (threshold > pass.batch) return sink.raise("min_batch_size exceeds batch_size");
  const Count workers = std::min(pass.workers, pass.sources / pass.ranks);
  Count slice = 0;
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(workers);
    for (Stream& stream : layout.streams) {
      for (Count file = slice++; file < pass.sources; file += pass.ranks * workers)
        stream.add(pass.whole_source(file));
    }
    layout.cut(pass.batch, threshold);
    sink.end_rank();
  }
}

std::optional<ShuffleBounds> shuffle_bounds(const Pass& pass, Count /*batch_limit*/) {
  const SourceSums sums(pass.scenario.rows);
  BoundsBuilder builder(pass.batch, drop_threshold(pass.shape), sums.divisor());
  const Count workers = std::min(pass.workers, pass.sources / pass.ranks);
  std::vector<Count> shard_counts(workers);
  Count slice = 0;
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    for (Count& shard_count : shard_counts)
      shard_count = round_robin_share(pass.sources, slice++, pass.ranks * workers);
    builder.add_rank(shard_counts, sums);
  }
  return builder.shuffle_bounds;
}

}  // namespace

const Strategy kTzrecCsv{
    .name = "tzrec-csv",
    .library = "TorchEasyRec after pull request 677 (read, not recorded)",
    .call = "its CSV reader, which assigns whole files",
    .keys = {Key::num_workers, Key::drop_last, Key::min_batch_size},
    .promises = {Promise::in_bounds, Promise::no_repeats, Promise::min_batch,
                 Promise::one_interval},
    .lay_out = lay_out,
    .shuffle_bounds = shuffle_bounds,
    .period = period_if_alone,
    .spellings = kTzrecSpellings,
    .assumes = kTzrecAssumes,
    .never_advised = {Key::join},
};

}  // namespace lockstep::inline model::strategies
