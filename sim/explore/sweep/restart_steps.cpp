#include "sim/explore/sweep/restart_steps.hpp"

#include <numeric>

#include "sim/check/promises/exact_resume.hpp"
#include "sim/model/loaders/row_period.hpp"

namespace lockstep::explore {
namespace {

Count step_rows(const Job& job) {
  return saturating_mul(job.shape().world_size * job.shape().batch_size, job.loop().grad_accum);
}

Count last_step(const Job& job, const check::CheckResult& result) {
  const Loop& loop = job.loop();
  Count batches = result.pass.most_batches;
  Count steps = loop.optimizer_steps(batches, result.pass.groups().front().declared_steps);
  // The first epoch may be the shortest. A kill that the job never reaches is merely a warning.
  if (loop.epochs > 1 && !job.repeats_epoch_before(1))
    steps = job.total_rows() / step_rows(job) + loop.grad_accum * job.shape().num_workers;
  for (const JobBatches& epoch : job.scenario().batches_by_epoch) {
    for (const BatchSizes& rank : epoch) {
      batches = 0;
      for (const BatchRun& run : rank) batches = saturating_add(batches, run.count);
      steps = std::max(steps, ceil_div(batches, loop.grad_accum));
    }
  }
  return std::min(saturating_mul(steps, loop.epochs), loop.max_steps - 1);
}

}  // namespace

RestartSteps::RestartSteps(const Job& job, const Policy& policy)
    : checkpoint_every_(job.scenario().checkpoint_every) {
  Job unbroken = job;
  unbroken.edit([](Scenario& scenario) { scenario.restarts = {}; });
  const check::CheckResult result = check::check_job(unbroken, {.budget = policy.budget});
  if (!result.counted) return;
  last_ = last_step(unbroken, result);

  const Scenario& scenario = job.scenario();
  const bool is_regular = result.judgement.verdict() == Verdict::safe && !result.pass.is_uneven() &&
                          job.repeats_epoch_before(1) && !job.has_other_orders() &&
                          !scenario.max_steps && !scenario.depends_on_data() &&
                          scenario.shuffle_buffer <= 1;
  if (!is_regular || scenario.restarts.empty()) return;
  epochs_ = job.loop().epochs;
  epoch_steps_ = *last_ / epochs_;

  if (resumes_in_place(job)) {
    period_ = 1;
    periodic_until_ = epoch_steps_ - 1;
    return;
  }
  // A loader that resumes exactly plans the rows that are left, and that plan has a period.
  if (!job.promises().contains(Promise::exact_resume) || !check::exact_resume_applies(job)) return;
  const Job resumed = reshaped_jobs(job).front();
  const RowPeriod rows = row_period(resumed);
  if (!rows.repeats) return;
  period_ = rows.rows / std::gcd(rows.rows, step_rows(job));
  // Near the end, too few rows are left for a whole period, or to even out the last batches.
  const Count tail = saturating_mul(saturating_add(rows.rows, step_rows(job)),
                                    2 + scenario.smallest_batch() + scenario.min_batch_size);
  periodic_until_ = epoch_steps_ - ceil_div(tail, step_rows(job));
}

std::optional<Count> RestartSteps::equivalent(Count step) const {
  if (epoch_steps_ == 0) return std::nullopt;
  const Count saved = step - step % checkpoint_every_;
  if (saved == 0) return 0;
  Count epoch = (saved - 1) / epoch_steps_;
  Count within = saved - epoch * epoch_steps_;
  if (epoch > 1 && epoch < epochs_ - 2) epoch = 1;
  if (period_ > 0 && within <= periodic_until_) within = 1 + (within - 1) % period_;
  return epoch * epoch_steps_ + within;
}

}  // namespace lockstep::explore
