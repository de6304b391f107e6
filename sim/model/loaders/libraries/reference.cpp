#include <lockstep/core/reference.hpp>

#include "sim/model/loaders/libraries/tzrec.hpp"
#include "sim/model/loaders/libraries/worker_parts.hpp"
#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

/// How many of a rank's first `rows` rows count towards the workers before `worker`.
Count rows_before(const JobShape& shape, Count worker, Count rows) {
  const Count round = shape.batch_size * shape.num_workers;
  return rows / round * worker * shape.batch_size +
         std::min(rows % round, worker * shape.batch_size);
}

/// Makes a part of each worker's rows, and a last one of the rows that are dropped.
Renumbering renumbering(const Pass& pass) {
  const Count kept_rows = [&] {
    const ReferencePlanner planner({&pass.total, 1}, pass.shape);
    const bool keeps_extra = planner.rank_rows(0) > planner.rank_rows(pass.ranks - 1);
    return keeps_extra ? pass.total : planner.rank_rows(0) * pass.ranks;
  }();
  const auto kept = detail::RoundRobin::of(kept_rows, pass.ranks);
  const auto real_row = [kept, shape = pass.shape, starts = pass.starts](Count worker,
                                                                         Count place) {
    const Count rank = place % shape.world_size;
    const Count index = place / shape.world_size;
    const Count batch = shape.batch_size;
    const bool is_dropped = worker == shape.num_workers;
    const Count of_rank =
        is_dropped ? kept.each + index
                   : (index / batch * shape.num_workers + worker) * batch + index % batch;
    const Share share(starts, rank, shape.world_size, of_rank);
    if (is_dropped) return share.first_row + (of_rank - share.from);
    // The share holds one interval for each worker, in their order.
    const Count to = std::min(share.to, kept.held_by(rank));
    return share.first_row +
           (rows_before(shape, worker, to) - rows_before(shape, worker + 1, share.from)) + index;
  };
  Renumbering parts{.width = pass.ranks, .real_row = real_row};
  for (Count worker = 1; worker <= pass.workers; ++worker) {
    const Count longer =
        kept.extra == 0 ? 0 : kept.extra * rows_before(pass.shape, worker, kept.each + 1);
    parts.ends.push_back(longer +
                         (pass.ranks - kept.extra) * rows_before(pass.shape, worker, kept.each));
  }
  parts.ends.push_back(pass.total);
  return parts;
}

[[gnu::flatten]] void lay_out(const Pass& pass, LayoutSink& sink) {
  if (drop_threshold(pass.shape) > pass.batch)
    return sink.raise("min_batch_size exceeds batch_size");
  if (pass.renumbers()) {
    sink.facts.renumbering = std::make_shared<Renumbering>(renumbering(pass));
    return lay_out_parts(pass, sink, pass.workers, 0);
  }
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
    .source_per = SourcePer::entry,
    .assumes = kTzrecAssumes,
    .never_advised = {Key::join},
};

}  // namespace lockstep::inline model::strategies
