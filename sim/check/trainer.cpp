#include "sim/check/trainer.hpp"

#include "sim/support/error.hpp"

namespace lockstep {
namespace {

Count batches_allowed(const Job& job, const BatchLimit& limit,
                      std::optional<Count> declared_steps) {
  if (!limit.share) return limit.batches;
  if (!declared_steps) {
    bad_input(
        "limit_batches of {} is a share of the declared steps, and {} declares none: give "
        "declared_steps, or a whole number",
        *limit.share, job.strategy().name);
  }
  // In floating point, as Lightning does it: 0.29 of 100 is 28.
  return static_cast<Count>(*limit.share * static_cast<double>(*declared_steps));
}

}  // namespace

void apply_trainer(const Job& job, Count rank, Count limit, RankLayout& layout,
                   PassSummary& summary) {
  const Scenario& scenario = job.scenario();
  if (scenario.endless) layout.declared_steps.reset();
  if (scenario.declared_steps) layout.declared_steps = scenario.declared_steps->of(rank);
  if (scenario.limit_batches)
    limit = std::min(limit, batches_allowed(job, *scenario.limit_batches, layout.declared_steps));
  if (scenario.endless) {
    limit = std::min(limit, saturating_mul(*scenario.max_steps, scenario.grad_accum));
    layout.go_round(limit);
    summary.limit_cut = true;
  }
  if (limit == kMaxCount) return;

  const Count steps = layout.steps();
  summary.limit_cut |= steps > limit;
  summary.limit_missed |= steps < limit;
  layout.stop_after(limit);
  if (layout.declared_steps) layout.declared_steps = std::min(*layout.declared_steps, limit);
}

}  // namespace lockstep
