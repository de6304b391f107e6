#include "sim/check/pass_reader.hpp"

#include "sim/model/loaders/limits.hpp"

namespace lockstep::check {

void PassReader::read(const Job& job, Count epoch, Count limit, PassSummary& summary,
                      Budget& budget) {
  job_ = &job;
  limit_ = limit;
  summary_ = &summary;
  summary.clear();
  coverage_.reset(job.starts());

  PassStart start = job.start_of(epoch);
  start.may_renumber = true;
  const bool resumes = start.remainder != nullptr;
  if (resumes) add_consumed(job, coverage_);
  job.lay_out(start, *this, budget);
  summary.loader = facts;
  if (!facts.error.empty()) return;
  summary.rows = coverage_.count(job.rows_in(epoch), budget,
                                 detail_ == Detail::rows ? facts.renumbering.get() : nullptr);
  if (resumes) summary.rows.reads -= job.checkpoint()->consumed_rows;
}

bool PassReader::takes_alike_ranks() const {
  // A few ranks are quicker one by one, and a list of lengths tells them apart.
  constexpr Count kFewRanks = 8;
  const auto& declared = job_->scenario().declared_steps;
  return job_->shape().world_size > kFewRanks && (!declared || declared->values.size() == 1);
}

void PassReader::add_ranks(Count rank, Count ranks, RankLayout& layout) {
  PassSummary& summary = *summary_;
  if (rank == 0) {
    // Rank 0's stream count predicts the other ranks' cost, so an oversized job fails early.
    budget().expect((job_->shape().world_size - ranks) * std::ssize(layout.streams));
    summary.batch_size = layout.batch_size;
    summary.workers_drop_last = layout.workers_drop_last;
  }
  summary.limit += apply_trainer(*job_, rank, limit_, layout);
  for (const Stream& stream : layout.streams) {
    const Count rows = judged_rows(*job_, stream, stream.length);
    ranks == 1 ? coverage_.add(stream, 0, rows) : coverage_.add_alike(stream, rows, ranks);
  }
  summary.add_worker_gap(rank, layout.totals, ranks);
  summary.add_rank(layout.delivery_order(budget()), layout.declared_steps, layout.stalls,
                   layout.batches_past_length, ranks);

  PassSummary::Work& work = summary.work;
  work.rows = saturating_add(work.rows, saturating_mul(layout.totals.rows, ranks));
  work.most_rank_rows = std::max(work.most_rank_rows, layout.totals.rows);
  if (!layout.shared)
    work.most_stream_batches = std::max(work.most_stream_batches, layout.totals.most_batches);
}

void add_consumed(const Job& job, Coverage& coverage) {
  for (const Interval& rows : job.checkpoint()->consumed) coverage.add(run_of(rows, job.starts()));
}

}  // namespace lockstep::check
