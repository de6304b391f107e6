#include <lockstep/core/reference.hpp>

#include "sim/model/loaders/libraries/tzrec.hpp"
#include "sim/model/loaders/libraries/worker_parts.hpp"
#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

/// Whether a slice drops its one extra row, which would otherwise be a batch of its own. The
/// reader's defect is that it drops the row only if the row lies in the last source.
bool gives_up_rows(const Pass& pass, Count total, Count slices) {
  return pass.shape.mode != Mode::predict && pass.batch > 1 && total / slices % pass.batch == 0;
}

void lay_out_renumbered(const Pass& pass, LayoutSink& sink) {
  const Count slices = pass.ranks * pass.workers;
  renumber_by_reader(pass, sink, [starts = pass.starts, slices](Count slice, Count index) {
    const Share share(starts, slice, slices, index);
    return share.first_row + (index - share.from);
  });
  const bool trims = gives_up_rows(pass, pass.total, slices);
  const auto before_last = detail::RoundRobin::of(pass.starts[pass.sources - 1], slices);
  const auto all = detail::RoundRobin::of(pass.total, slices);
  const auto dropped = [&](Count rank, Count worker) -> Count {
    const Count slice = rank * pass.workers + worker;
    return trims && slice < all.extra && all.held_by(slice) > before_last.held_by(slice) ? 1 : 0;
  };
  const Count change = before_last.extra / pass.workers;
  lay_out_parts(pass, sink, pass.workers, pass.drop_under, dropped, {change, change + 1});
}

/// Each worker of each rank is a slice, which takes its share of every source and batches it alone.
void lay_out(const Pass& pass, LayoutSink& sink) {
  if (pass.renumbers()) return lay_out_renumbered(pass, sink);
  const Count slices = pass.ranks * pass.workers;
  sink.budget().spend(slices * pass.sources);
  const Count total = detail::total_rows(pass.rows_left());
  const bool trims = gives_up_rows(pass, total, slices);
  Count slice = 0;
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    for (Stream& stream : layout.streams) {
      const bool gives_up_row = trims && slice < total % slices;
      detail::for_each_share(pass.rows_left(), slice++, slices,
                             [&](Count source, Count start, Count size) {
                               if (gives_up_row && source == pass.sources - 1) --size;
                               if (size > 0) pass.add_left(stream, {source, start, start + size});
                             });
    }
    layout.cut(pass.batch, pass.drop_under);
    sink.end_rank();
  }
}

/// A slice's total depends on the source order only through the row that it may drop.
std::optional<ShuffleBounds> shuffle_bounds(const Pass& pass, Count /*batch_limit*/) {
  const Count slices = pass.ranks * pass.workers;
  const bool varies = pass.total % slices != 0 && gives_up_rows(pass, pass.total, slices);
  if (varies || !pass.scenario.checkpoint.empty()) return std::nullopt;
  return ShuffleBounds{.same_in_every_order = true};
}

}  // namespace

const Strategy kTzrecLegacy{
    .name = "tzrec-legacy",
    .library = "TorchEasyRec 1.3.16 (54cac31)",
    .call = "its Parquet and MaxCompute readers, before pull request 677",
    .keys = {Key::num_workers, Key::drop_last, Key::checkpoint},
    .promises = {Promise::in_bounds, Promise::no_repeats, Promise::one_interval},
    .lay_out = lay_out,
    .shuffle_bounds = shuffle_bounds,
    .period = period_by_worker,
    .runs = runs_of_shares,
    .spellings = kTzrecSpellings,
    .resumes = Resumes::by_keys,
    .checkpoint_rule = CheckpointRule::first_key,
    .source_per = SourcePer::entry,
    .assumes = kTzrecAssumes,
    .never_advised = {Key::join},
};

}  // namespace lockstep::inline model::strategies
