#include "sim/model/loaders/row_period.hpp"

namespace lockstep::inline model {
namespace {

Count round_rows(const JobShape& shape, Count grad_accum) {
  return saturating_mul(shape.world_size * shape.num_workers * shape.batch_size, grad_accum);
}

/// The most rows in one optimizer step of every worker, in any shape that the job takes. Unlike
/// `reshaped_jobs`, it also answers for a shape that does not fit, which a sweep may have.
Count longest_round(const Job& job) {
  JobShape shape = job.shape();
  Count grad_accum = job.scenario().grad_accum;
  std::optional<Count> global_batch = job.scenario().global_batch;
  Count longest = round_rows(shape, grad_accum);
  for (const Restart& restart : job.scenario().restarts) {
    shape.world_size = restart.world_size.value_or(shape.world_size);
    shape.num_workers = std::max<Count>(restart.num_workers.value_or(shape.num_workers), 1);
    shape.batch_size = restart.batch_size.value_or(shape.batch_size);
    if (restart.grad_accum) global_batch.reset();
    grad_accum = global_batch ? ceil_div(*global_batch, shape.world_size * shape.batch_size)
                              : restart.grad_accum.value_or(grad_accum);
    longest = std::max(longest, round_rows(shape, grad_accum));
  }
  return longest;
}

}  // namespace

RowPeriod row_period(const Job& job) {
  const Scenario& scenario = job.scenario();
  const std::optional<Period> period = job.period();
  // Restarts, faults and filters give a different outcome at every size, so nothing repeats.
  const bool is_simulated =
      !scenario.restarts.empty() || scenario.faults || scenario.depends_on_data();
  if (!period || is_simulated) return {{longest_round(job)}};

  // A fixed length breaks the period, as does a short batch that moves in a pipeline's schedule.
  const bool fixes_length = scenario.limit_batches || scenario.max_steps ||
                            scenario.declared_steps || scenario.stop_together;
  const bool ragged_moves =
      (period->tail_moves || job.order_matters()) && job.pipeline() && scenario.grad_accum > 1;
  return {*period, !fixes_length && !ragged_moves};
}

}  // namespace lockstep::inline model
