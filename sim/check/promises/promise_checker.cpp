#include "sim/check/promises/promise_checker.hpp"

#include <new>

#include "sim/check/checker.hpp"

namespace lockstep::check {
namespace {

bool lies_within(const Run& run, Count total) {
  if (run.first < 0 || run.count <= 0) return false;
  if (run.stride == 0) return run.count <= total - run.first;
  if (run.block == 0 || run.block > run.stride) return false;
  const Count last = run.count - 1;
  return run.first + __int128_t{last / run.block} * run.stride + last % run.block < total;
}

}  // namespace

Count promised_batch(const Job& job) {
  const JobShape& shape = job.shape();
  const Count threshold = drop_threshold(shape);
  if (!job.strategy().plans_exactly) return threshold;
  if (shape.mode != Mode::train) return 1;
  return std::min(std::max(threshold, job.scenario().smallest_batch()), shape.batch_size);
}

void PromiseChecker::Spread::add(Count rank, Count value) {
  if (value < least) least_rank = rank;
  least = std::min(least, value);
  most = std::max(most, value);
}

const PromiseResult& PromiseChecker::check(const Job& job, Promises promises, Count units) {
  job_ = &job;
  // Other checkpoint rules misreport the remaining rows, which is not the planner's fault.
  resumed_ = job.checkpoint() != nullptr && job.checkpoint_rule() == CheckpointRule::consumed;
  open_ = resumed_ ? promises - Promises{Promise::one_interval, Promise::source_spread} : promises;
  strayed_ = result_.over_budget = false;
  ranks_ = 0;
  lengths_ = rows_ = {};
  result_.broken.clear();
  coverage_.reset(job.starts());
  source_spread_.begin_pass();
  try {
    Budget budget(units);
    if (resumed_) add_consumed(job, coverage_);
    PassStart from = resumed_ ? job.start_of(0) : PassStart{};
    from.to_the_end = true;  // The promises are the loader's own.
    job.lay_out(from, *this, budget);
    if (facts.error.empty()) judge_pass(budget);
  } catch (const OverBudget&) {
    result_.over_budget = true;
  } catch (const std::bad_alloc&) {
    result_.over_budget = true;
  }
  result_.raised = !facts.error.empty();
  if (result_.raised) result_.broken.clear();
  std::ranges::sort(result_.broken, {}, &BrokenPromise::promise);
  return result_;
}

void PromiseChecker::report(const BrokenPromise& broken) {
  if (!open(broken.promise)) return;
  open_.erase(broken.promise);
  result_.broken.push_back(broken);
}

bool PromiseChecker::in_bounds(Count rank, const Stream& stream) {
  const Count total = job_->total_rows();
  const auto stray =
      std::ranges::find_if(stream.runs, [&](const Run& run) { return !lies_within(run, total); });
  const bool conjured = stream.length < 0 || (stream.length > 0 && stream.lap <= 0);
  if (stray == stream.runs.end() && !conjured) return true;
  report({Promise::in_bounds, stray == stream.runs.end() ? total : stray->first, total, rank});
  strayed_ = true;
  return false;
}

void PromiseChecker::take(Count rank, RankLayout& layout) {
  ++ranks_;
  for (const Stream& stream : layout.streams) {
    if (in_bounds(rank, stream)) coverage_.add(stream, 0, stream.length);
  }
  rows_.add(rank, layout.totals.rows);
  batches_ = layout.delivery_order(budget());
  judge_batches(rank, layout);
  if (strayed_) return;  // A row outside the data has no source.

  if (open(Promise::one_interval)) {
    if (const auto source = one_interval_.split_source(*job_, layout, batches_, budget()))
      report({Promise::one_interval, 2, 1, rank, source});
  }
  if (open(Promise::source_spread)) {
    if (const auto share = source_spread_.add_rank(*job_, layout, budget()))
      report({Promise::source_spread, share->rows, share->fair, rank, share->source});
  }
}

void PromiseChecker::judge_batches(Count rank, const RankLayout& layout) {
  Count batch_count = 0;
  Count short_batches = 0;
  Count smallest = kMaxCount;
  for (const BatchRun& run : batches_) {
    batch_count = saturating_add(batch_count, run.count);
    if (run.size < layout.batch_size) short_batches = saturating_add(short_batches, run.count);
    smallest = std::min(smallest, run.size);
  }
  lengths_.add(rank, batch_count);
  if (short_batches > 1) report({Promise::one_short_batch, short_batches, 1, rank});
  const Count least = promised_batch(*job_);
  if (job_->shape().mode == Mode::train && smallest < least)
    report({Promise::min_batch, smallest, least, rank});
  if (!open(Promise::worker_balance)) return;
  if (const Count gap = worker_gap(layout); gap > layout.batch_size)
    report({Promise::worker_balance, gap, layout.batch_size, rank});
}

Count PromiseChecker::worker_gap(const RankLayout& layout) {
  if (!layout.shared) return layout.totals.most_rows - layout.totals.fewest_rows;
  Spread loads;
  const Count workers = job_->shape().num_workers;
  budget().spend(workers * std::ssize(batches_));
  for (Count worker = 0; worker < workers; ++worker) {
    Count rows = 0;
    for_each_turn(batches_, worker, workers,
                  [&](Count size, Count count) { rows += size * count; });
    loads.add(0, rows);
  }
  return loads.most - loads.least;
}

void PromiseChecker::judge_pass(Budget& budget) {
  const JobShape& shape = job_->shape();
  if (ranks_ < shape.world_size) {
    lengths_.add(ranks_, 0);
    rows_.add(ranks_, 0);
  }
  if (shape.mode != Mode::predict && lengths_.most > lengths_.least)
    report({Promise::equal_steps, lengths_.most - lengths_.least, 0, lengths_.least_rank});
  if (rows_.most - rows_.least > 1)
    report({Promise::rank_balance, rows_.most - rows_.least, 1, rows_.least_rank});

  const RowCounts rows = coverage_.count(job_->rows_in(0), budget);
  if (rows.repeated > 0)
    report({Promise::no_repeats, rows.repeated, 0, {}, job_->source_of(rows.first_repeated)});
  if (strayed_) return;  // Out-of-bounds streams were skipped, so the unread rows are unknown.

  if (const auto share = source_spread_.beyond_trim(rows.unread))
    report({Promise::source_spread, share->rows, share->fair, {}, share->source});
  if (rows.unread == 0) return;
  const Count source = job_->source_of(rows.first_unread);
  const Count least = std::max<Count>(promised_batch(*job_), 1);
  const Count allowed =
      shape.mode == Mode::predict ? 0 : saturating_mul(shape.world_size, least) - 1;
  if (rows.unread > allowed) report({Promise::few_unread, rows.unread, allowed, {}, source});
  const Count left = job_->rows_in(0) - (resumed_ ? job_->checkpoint()->consumed_rows : 0);
  if (least == 1 && left / shape.world_size % shape.batch_size != 0)
    report({Promise::no_needless_drop, rows.unread, 0, {}, source});
}

}  // namespace lockstep::check
