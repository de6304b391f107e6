#include <lockstep/core/reference.hpp>

#include "sim/strategies/strategy.hpp"

namespace lockstep::strategies {
namespace {

/// The hottest loop of `check` and `sweep`, kept apart from resuming so that it all inlines.
[[gnu::flatten]] void plan_fresh(ReferencePlanner planner, Count rank, const Count* starts,
                                 Stream* streams) {
  planner.for_each_interval(rank, [starts, streams](Count worker, Interval rows) {
    streams[worker].add(
        Run::range(starts[rows.source] + rows.start, rows.end - rows.start, rows.source));
  });
}

void lay_out(const Pass& pass, LayoutSink& sink) {
  if (drop_threshold(pass.shape) > pass.batch)
    return sink.raise("min_batch_size exceeds batch_size");
  sink.budget().spend(pass.ranks * pass.sources);
  const ReferencePlanner planner(pass.rows_left(), pass.shape);
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    if (pass.from.remainder == nullptr) {
      plan_fresh(planner, rank, pass.starts.data(), layout.streams.data());
    } else {
      planner.for_each_interval(rank, [&](Count worker, const Interval& rows) {
        pass.add_left(layout.streams[worker], rows);
      });
    }
    layout.cut(pass.batch, 0);
    sink.end_rank();
  }
}

}  // namespace

const Strategy kReference{
    .name = "reference",
    .library = "TorchEasyRec after pull request 677 (02a4650)",
    .call = "its Parquet and MaxCompute readers; lockstep::ReferencePlanner",
    .keys = {Key::num_workers, Key::drop_last, Key::min_batch_size, Key::checkpoint},
    .promises = {Promise::in_bounds, Promise::no_repeats, Promise::equal_steps,
                 Promise::one_short_batch, Promise::min_batch, Promise::few_unread,
                 Promise::worker_balance, Promise::one_interval, Promise::exact_resume,
                 Promise::no_needless_drop, Promise::rank_balance, Promise::source_spread},
    .lay_out = lay_out,
    .resumes = Resumes::by_keys,
    .joins_files = true,
};

}  // namespace lockstep::strategies
