#include <lockstep/core/reference.hpp>

#include "sim/model/loaders/libraries/tzrec.hpp"
#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

[[gnu::flatten]] void lay_out(const Pass& pass, LayoutSink& sink) {
  if (drop_threshold(pass.shape) > pass.batch)
    return sink.raise("min_batch_size exceeds batch_size");
  sink.budget().spend(pass.ranks * pass.sources);
  const ReferencePlanner planner(pass.rows_left(), pass.shape);
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    planner.for_each_interval(rank, [&](Count worker, const Interval& rows) {
      pass.add_left(layout.streams[worker], rows);
    });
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
    .period = period_by_rank,
    .runs = runs_of_shares,
    .spellings = kTzrecSpellings,
    .resumes = Resumes::by_keys,
    .group_files = table_per_entry,
    .assumes = kTzrecAssumes,
    .never_advised = {Key::join},
};

}  // namespace lockstep::inline model::strategies
