#include "sim/referee/judge/pass_rules.hpp"

#include <algorithm>

#include "sim/check/judge.hpp"
#include "sim/referee/judge/batch_counts.hpp"
#include "sim/referee/observed_pass.hpp"

namespace lockstep::referee {
namespace {

Job job_for(const ScriptPass& pass, const RowFaults& rows, const AttemptRecord& record,
            const ScriptJob& script) {
  Scenario scenario;
  scenario.world_size = record.world_size();
  scenario.set(Key::rows).rows = {std::max<Count>(rows.total, 1)};
  scenario.set(Key::mode).mode = pass.mode;
  scenario.set(Key::grad_accum).grad_accum = record.most_steps() > 0 ? pass.accumulation() : 1;
  scenario.set(Key::flush_accum).flush_accum = true;
  if (pass.loader().batch_size > 0)
    scenario.set(Key::batch_size).batch_size = *pass.loader().batch_size;
  scenario.batch_norm = std::ranges::any_of(record.failures, [](const Failure& failure) {
    return failure.summary.find("more than 1 value per channel") != std::string::npos;
  });
  scenario.max_unread = script.max_unread;
  scenario.max_repeated = script.max_repeated;

  ObservedPass seen(record.world_size());
  for (const PassLog& log : pass.ranks) {
    for (const LoggedBatch& batch : log.batches) {
      if (batch.step && batch.left_out == 0)
        seen[log.rank].sizes.push_back(std::max<Count>(batch.size, 1));
    }
  }
  return explicit_job(std::move(scenario), seen);
}

check::PassSummary summary_of(const ScriptPass& pass, const Job& job, const RowFaults& rows) {
  check::PassSummary summary;
  summary.batch_size = job.shape().batch_size;
  summary.workers_drop_last =
      pass.loader().is_stream && pass.loader().drops_last && pass.loader().workers > 1;
  summary.limit.cut = rows.is_cut;
  for (Count rank = 0; rank < job.shape().world_size; ++rank) {
    const auto log = std::ranges::find(pass.ranks, rank, &PassLog::rank);
    const bool tells_length = log != pass.ranks.end() && log->ended;
    const auto is_unused = [](const LoggedBatch& batch) {
      return !batch.step && batch.left_out == 0;
    };
    summary.add_rank(job.scenario().batches[rank], tells_length ? log->loader.length : std::nullopt,
                     false, tells_length ? std::ranges::count_if(log->batches, is_unused) : 0);
  }
  summary.rows = {.reads = rows.reads,
                  .unread = rows.unread,
                  .repeated = rows.repeated,
                  .max_reads = rows.most_reads,
                  .first_unread = 0,
                  .first_repeated = 0};
  return summary;
}

/// Whether the unread rows are what is left of dividing the data into whole global batches.
bool is_dropped_tail(const ScriptPass& pass, const RowFaults& rows) {
  const Count ranks = std::ssize(pass.ranks);
  return rows.repeated < ranks &&
         (rows.unread < ranks ||
          (rows.unread < pass.global_batch() && rows.reads % (pass.global_batch() / ranks) == 0));
}

}  // namespace

bool is_padding(const ScriptPass& pass, const RowFaults& rows) {
  const auto reads_all = [&](const PassLog& log) { return log.used_rows() >= rows.total; };
  if (!pass.loader().has_distributed_sampler() && std::ranges::any_of(pass.ranks, reads_all))
    return false;
  const Count ranks = std::ssize(pass.ranks);
  const bool fills_batches = rows.reads % (pass.global_batch() / ranks) == 0;
  return rows.repeated < ranks ||
         (rows.unread == 0 && rows.repeated < pass.global_batch() && fills_batches);
}

Judgement apply_pass_rules(const ScriptPass& pass, const RowFaults& rows,
                           const AttemptRecord& record, const ScriptJob& script) {
  const Job job = job_for(pass, rows, record, script);
  const check::PassSummary summary = summary_of(pass, job, rows);
  JobShape shape = job.shape();
  shape.num_workers = std::max<Count>(pass.loader().workers, 1);
  Judgement judgement;
  // A validation set that has no rows was switched off on purpose.
  if (pass.mode == Mode::train || pass.loader().total != 0)
    check::judge_batches(job, summary, 0, judgement);
  for (Finding& finding : judgement.findings) name_real_batch(pass, finding);
  Judgement of_rows;
  check::judge_rows(job, shape, summary, of_rows);
  for (const Finding& placed : of_rows.findings) {
    Finding& finding = judgement.findings.emplace_back(without_position(placed));
    const bool is_tail = finding.id == FindingId::unread_rows
                             ? !script.max_unread && is_dropped_tail(pass, rows)
                             : !script.max_repeated && is_padding(pass, rows);
    if (pass.mode == Mode::train && is_tail && !rows.is_cut)
      std::tie(finding.severity, finding.cause) =
          std::pair(Severity::warning, Cause::ordinary_tail);
  }
  return judgement;
}

}  // namespace lockstep::referee
