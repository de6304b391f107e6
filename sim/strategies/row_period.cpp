#include "sim/strategies/row_period.hpp"

namespace lockstep {

RowPeriod row_period(const Job& job) {
  const Scenario& scenario = job.scenario();
  const JobShape& shape = job.shape();
  const std::optional<Period> period = job.period();
  if (!period) {
    const Count round = shape.world_size * shape.num_workers * shape.batch_size;
    return {{saturating_mul(round, scenario.grad_accum)}};
  }
  // A fixed number of steps means something else at every size. And under a pipeline it matters at
  // which step a short batch comes.
  const bool fixes_steps = scenario.limit_batches || scenario.max_steps || scenario.declared_steps;
  const bool ragged_moves =
      (period->tail_moves || job.order_matters()) && job.pipeline() && scenario.grad_accum > 1;
  return {*period, !fixes_steps && !ragged_moves};
}

}  // namespace lockstep
