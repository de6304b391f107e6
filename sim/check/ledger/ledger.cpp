#include "sim/check/ledger/ledger.hpp"

#include <numeric>

#include "sim/check/checker.hpp"
#include "sim/model/loaders/limits.hpp"

namespace lockstep::check {
namespace {

using Pieces = std::vector<BatchCursor::Piece>;

/// Whether checkpoints store a batch count. Under `fetched`, the loader's own rule decides.
bool counts_batches(const Job& job) {
  const CheckpointRule rule = job.checkpoint_rule();
  if (rule == CheckpointRule::since_resume || rule == CheckpointRule::carried_over) return true;
  return (rule == CheckpointRule::fetched ? job.own_rule() : rule) == CheckpointRule::step_count;
}

void add_pieces(const Job& job, const Stream& stream, const Pieces& pieces, Coverage& coverage) {
  for (const auto& piece : pieces)
    coverage.add(stream, piece.from, judged_rows(job, stream, piece.to));
}

/// Counts the batches that a rank's workers have ready or are loading after `taken` batches.
Count prefetched(const Job& job, const EpochPlan& plan, Count rank, Count taken, Count each) {
  std::vector<Count> all;
  std::vector<Count> gone;
  plan.batches_by_worker(rank, kMaxCount, all);
  plan.batches_by_worker(rank, taken, gone);
  if (job.scenario().num_workers > 0) each += job.scenario().prefetch;
  return std::transform_reduce(
      all.begin(), all.end(), gone.begin(), Count{0}, std::plus(),
      [&](Count batches, Count done) { return std::min(each, batches - done); });
}

}  // namespace

Ledger::Ledger(const Job& job, Count epoch, Budget& budget)
    : epoch_(epoch), budget_(&budget), largest_job_(&job) {
  trained_.reset(job.starts());
  if (epoch > 0 || job.checkpoint() == nullptr) return;
  keys_ = job.checkpoint()->keys;
  add_consumed(job, trained_);
}

void Ledger::add_training(const Job& job, const EpochPlan& plan, const Taken& taken) {
  const auto size = [](const Job& each) {
    const JobShape& shape = each.shape();
    return std::pair(
        saturating_mul(shape.world_size * shape.batch_size, each.scenario().grad_accum),
        shape.num_workers);
  };
  if (size(job) > size(*largest_job_)) largest_job_ = &job;
  renumbering_ = plan.summary.loader.renumbering;

  // A cursor counts the batches skipped on resume as delivered, so they are subtracted here.
  std::vector<Pieces> skipped;
  if (const Count batches = plan.from().batches_skipped; batches > 0) {
    plan.for_each_stream(
        [&](Count) { return batches; },
        [&](const Stream&, const BatchCursor& cursor) { skipped.push_back(cursor.delivered()); });
  }
  std::size_t index = 0;
  plan.for_each_stream(taken, [&](const Stream& stream, const BatchCursor& cursor) {
    const Pieces before = skipped.empty() ? Pieces{} : std::move(skipped[index++]);
    auto gap = before.begin();
    for (auto [from, to, rows] : cursor.delivered()) {
      for (; gap != before.end() && gap->to <= to; ++gap) {
        trained_.add(stream, from, judged_rows(job, stream, gap->from));
        from = gap->to;
      }
      trained_.add(stream, from, judged_rows(job, stream, to));
    }
  });
}

/// Adds a key for each run that has been started: its first row and the highest row consumed.
void Ledger::add_keys(const Job& job, const Stream& stream, const Pieces& consumed) {
  Count position = 0;
  for (const Run& run : stream.runs) {
    const auto after =
        std::ranges::lower_bound(consumed, position + run.count, {}, &BatchCursor::Piece::from);
    const Count rows = after == consumed.begin() ? 0 : std::min(run.count, after[-1].to - position);
    position += run.count;
    if (rows <= 0) continue;
    const Count source = job.source_of(run.first);
    const Count start = run.first - job.starts()[source];
    Budget::hold<CheckpointKey>(keys_.size());
    keys_.push_back({source, start, start + rows - 1});
  }
}

ResumePoint Ledger::write_checkpoint(const Job& job, const EpochPlan& plan, const Taken& taken,
                                     const ResumeRule& rule) {
  const bool fetched = job.checkpoint_rule() == CheckpointRule::fetched;
  const Count buffered =
      counts_batches(job) && job.scenario().shuffle_buffer > 1 ? job.scenario().shuffle_buffer : 0;
  const Taken claimed = [&](Count rank) {
    return taken(rank) + (fetched ? prefetched(job, plan, rank, taken(rank), buffered) : 0);
  };
  const auto most = [&](const Taken& batches) {
    Count found = 0;
    for (Count rank = 0; rank < job.shape().world_size; ++rank)
      found = std::max(found, batches(rank));
    return found;
  };

  ResumePoint point = plan.from();
  point.epoch = epoch_;
  if (counts_batches(job)) {
    point.batches_skipped = std::max(point.batches_skipped, most(claimed));
    if (job.checkpoint_rule() == CheckpointRule::since_resume)
      point.batches_skipped -= plan.from().batches_skipped;
    return point;
  }
  point.batches_before += most(taken);
  const bool by_keys = job.strategy().resumes == Resumes::by_keys;
  plan.for_each_stream(claimed, [&](const Stream& stream, const BatchCursor& cursor) {
    const Pieces consumed = fetched ? Pieces{{0, cursor.position()}} : cursor.delivered();
    if (by_keys) return add_keys(job, stream, consumed);
    if (consumed.empty()) return;
    stream.for_each_run(0, judged_rows(job, stream, consumed.back().to),
                        [&](const Run& run, Count) {
                          point.offset = std::max(point.offset, run.row(run.count - 1) + 1);
                        });
  });
  if (by_keys) point.remainder = std::make_shared<Remainder>(rule(job, keys_));
  return point;
}

void Ledger::audit_resume(const Job& job, const EpochPlan& resumed, Count restart) {
  if (job.draws_at_random()) return;  // Random draws have no position to resume from.
  const ResumePoint& from = resumed.from();
  const bool by_batches = counts_batches(job);
  Coverage skipped;
  Coverage offered;
  if (by_batches) {
    const auto gather = [&](Count batches, Coverage& rows) {
      resumed.for_each_stream([&](Count) { return batches; },
                              [&](const Stream& stream, const BatchCursor& cursor) {
                                add_pieces(job, stream, cursor.delivered(), rows);
                              });
    };
    gather(from.batches_skipped, skipped);
    gather(kMaxCount, offered);
  } else if (from.remainder) {
    for (const Interval& rows : from.remainder->intervals())
      offered.add(run_of(rows, job.starts()));
  } else {
    offered.add(Run::range(from.offset, job.total_rows() - from.offset));
  }

  overlay(std::array{trained_.bands(), skipped.bands(), offered.bands()}, job.rows_in(epoch_),
          *budget_, [&](const Band& cell, const Depths& depths) {
            const auto [is_trained, is_skipped, is_offered] = depths;
            if (is_trained == 0 && (by_batches ? is_skipped > 0 : is_offered == 0)) {
              passed_over_.store(cell);
              first_skipping_restart_ = first_skipping_restart_.value_or(restart);
            }
            // A row that the pass both skips and offers is the loader's own padding.
            if (is_trained > 0 && is_offered > 0 && is_skipped == 0) {
              offered_again_.store(cell);
              first_repeating_restart_ = first_repeating_restart_.value_or(restart);
            }
          });
}

void Ledger::judge_resumes(const Job& job, Judgement& judgement) {
  if (!first_skipping_restart_ && !first_repeating_restart_) return;
  Finding skips(FindingId::resume_skips_rows, Severity::error);
  Finding repeats(FindingId::resume_repeats_rows, Severity::error);
  const auto note = [&](Finding& finding, const Band& cell, Count restart) {
    finding.with(Fact::rows, finding[Fact::rows] + cell.count).with(Fact::restart, restart);
    append_source_rows(finding.intervals, cell, job.starts());
  };
  overlay(std::array{trained_.bands(), passed_over_.bands(), offered_again_.bands()},
          job.rows_in(epoch_), *budget_, [&](const Band& cell, const Depths& depths) {
            if (depths[0] == 0 && depths[1] > 0) note(skips, cell, *first_skipping_restart_);
            if (depths[0] > 1 && depths[2] > 0) note(repeats, cell, *first_repeating_restart_);
          });
  for (Finding* finding : {&skips, &repeats}) {
    if (finding->has(Fact::rows)) judgement.findings.push_back(std::move(*finding));
  }
}

Count Ledger::sources_begun(const Job& job) {
  Count sources = 0;
  for (const Band& band : trained_.bands())
    sources = std::max(sources, job.source_of(band.row(band.count - 1)) + 1);
  return std::min(sources, job.sources());
}

RowCounts Ledger::count(const Job& job) {
  RowCounts counts = trained_.count(job.rows_in(epoch_), *budget_, renumbering_.get());
  if (epoch_ == 0 && job.checkpoint() != nullptr) counts.reads -= job.checkpoint()->consumed_rows;
  return counts;
}

}  // namespace lockstep::check
