#include "sim/check/judge.hpp"

namespace lockstep::check {
namespace {

/// The most rows for which a finding is only a warning, and why.
struct Allowance {
  Count rows = 0;
  Cause cause = Cause::plain;
};

bool limit_stops_all(const JobShape& shape, const PassSummary& pass) {
  return shape.mode != Mode::predict && pass.limit.cut && !pass.limit.missed;
}

Count optimizer_step_rows(const Scenario& scenario, const JobShape& shape) {
  return saturating_mul(shape.world_size * shape.batch_size, scenario.grad_accum);
}

Count base_budget(const Scenario& scenario, const JobShape& shape, Count rows) {
  if (shape.mode == Mode::predict) return 0;
  if (shape.mode == Mode::eval) return rows / 1000;
  // Losing the last optimizer step's rows is ordinary, unless they are much of the data.
  return std::max(std::min(optimizer_step_rows(scenario, shape), rows / 4), rows / 100);
}

Allowance unread_allowance(const Job& job, const JobShape& shape, const PassSummary& pass) {
  const Scenario& scenario = job.scenario();
  if (scenario.max_unread) return {*scenario.max_unread};
  if (limit_stops_all(shape, pass)) return {kMaxCount, Cause::batch_limit};
  if (job.loop().coverage == RowUse::sample && shape.mode != Mode::predict)
    return {kMaxCount, Cause::sampled};
  // Data too small for one optimizer step is already reported as the error empty-pass.
  if (shape.mode == Mode::train && pass.rows.unread == job.total_rows())
    return {optimizer_step_rows(scenario, shape)};
  const Count budget = base_budget(scenario, shape, job.total_rows());
  // Whoever stops together gives up the rows by which the data happens to part the ranks.
  if (shape.mode == Mode::train && job.stops_together() && scenario.depends_on_data())
    return {std::max(budget, job.total_rows() / 20)};
  if (shape.mode != Mode::train || !pass.workers_drop_last) return {budget};
  return {std::max(budget, std::min(shape.world_size * shape.num_workers * shape.batch_size,
                                    job.total_rows() / 20))};
}

Allowance repeat_allowance(const Job& job, const JobShape& shape, const PassSummary& pass) {
  const Scenario& scenario = job.scenario();
  if (scenario.max_repeated) return {*scenario.max_repeated};
  if (job.loop().coverage == RowUse::sample && shape.mode != Mode::predict)
    return {kMaxCount, Cause::sampled};
  const Count rows = limit_stops_all(shape, pass) ? pass.rows.reads : job.total_rows();
  Count budget = base_budget(scenario, shape, rows);
  if (shape.mode == Mode::eval)
    budget = std::max(budget, std::min(shape.world_size - 1, rows / 50));
  const Count padding = shape.world_size * shape.batch_size - 1;
  if (job.loop().coverage == RowUse::trim && shape.mode != Mode::train && padding >= budget)
    return {padding, Cause::trimmed};
  return {budget};
}

Finding& report(const Job& job, FindingId id, Count rows, Count first_row, Allowance allowance,
                Judgement& judgement) {
  Finding& finding = judgement.add(id, rows > allowance.rows ? Severity::error : Severity::warning,
                                   allowance.cause);
  const Count source = job.source_of(first_row);
  finding.with(Fact::rows, rows)
      .with(Fact::source, source)
      .with(Fact::row, first_row - job.starts()[source]);
  if (allowance.rows != kMaxCount) finding.with(Fact::budget, allowance.rows);
  return finding;
}

/// Judges random draws, of which `pass` is the worst. Only `predict` or a set budget can fail.
void judge_draws(const Job& job, const JobShape& shape, const PassSummary& pass,
                 Judgement& judgement) {
  const Scenario& scenario = job.scenario();
  const auto judge = [&](FindingId id, Count least, Count most, std::optional<Count> budget) {
    if (most == 0) return;
    const bool fails = budget ? least > *budget : shape.mode == Mode::predict;
    Finding& finding =
        judgement.add(id, fails ? Severity::error : Severity::warning, Cause::random_draws);
    if (budget) finding.with(Fact::budget, *budget);
    if (budget && !fails && most > *budget)
      judgement.unknown_reasons.insert(UnknownReason::random_draws);
  };
  // An endless stream is judged by its first lap of the data, but random draws have no laps.
  const Count surplus = scenario.endless ? 0 : pass.rows.reads - job.total_rows();
  judge(FindingId::unread_rows, -surplus, pass.rows.unread, scenario.max_unread);
  judge(FindingId::repeated_rows, surplus, scenario.endless ? kMaxCount : pass.rows.repeated,
        scenario.max_repeated);
}

}  // namespace

void judge_rows(const Job& job, const JobShape& shape, const PassSummary& pass,
                Judgement& judgement) {
  if (job.draws_at_random()) return judge_draws(job, shape, pass, judgement);
  const RowCounts& rows = pass.rows;
  if (rows.unread > 0) {
    report(job, FindingId::unread_rows, rows.unread, rows.first_unread,
           unread_allowance(job, shape, pass), judgement);
  }
  if (rows.repeated > 0) {
    report(job, FindingId::repeated_rows, rows.repeated, rows.first_repeated,
           repeat_allowance(job, shape, pass), judgement)
        .with(Fact::max_reads, rows.max_reads);
  }
}

}  // namespace lockstep::check
