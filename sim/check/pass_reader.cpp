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

  const bool resumes = job.start_of(epoch).remainder != nullptr;
  if (resumes) add_consumed(job, coverage_);
  job.lay_out(job.start_of(epoch), *this, budget);
  summary.loader = facts;
  if (!facts.error.empty()) return;
  summary.rows = coverage_.count(job.rows_in(epoch), budget);
  if (resumes) summary.rows.reads -= job.checkpoint()->consumed_rows;
}

void PassReader::take(Count rank, RankLayout& layout) {
  PassSummary& summary = *summary_;
  if (rank == 0) {
    // Rank 0's stream count predicts the other ranks' cost, so an oversized job fails early.
    budget().expect((job_->shape().world_size - 1) * std::ssize(layout.streams));
    summary.batch_size = layout.batch_size;
    summary.workers_drop_last = layout.workers_drop_last;
  }
  summary.limit += apply_trainer(*job_, rank, limit_, layout);
  for (const Stream& stream : layout.streams)
    coverage_.add(stream, 0, judged_rows(*job_, stream, stream.length));
  summary.add_worker_gap(rank, layout.totals);
  summary.add_rank(layout.delivery_order(budget()), layout.declared_steps, layout.stalls,
                   layout.batches_past_length);
}

void add_consumed(const Job& job, Coverage& coverage) {
  for (const Interval& rows : job.checkpoint()->consumed) coverage.add(run_of(rows, job.starts()));
}

}  // namespace lockstep::check
