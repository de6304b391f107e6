#include "sim/model/loaders/limits.hpp"

#include "sim/base/error.hpp"

namespace lockstep::inline model {

Count batches_allowed(const Job& job, const BatchLimit& limit,
                      std::optional<Count> declared_steps) {
  if (!limit.share) return limit.batches;
  if (!declared_steps) {
    bad_input(
        "limit_batches of {} is a share of the declared steps, and {} declares none: give "
        "declared_steps, or a whole number",
        *limit.share, job.strategy().name);
  }
  // Lightning computes this in floating point, so 0.29 of 100 is 28.
  return static_cast<Count>(*limit.share * static_cast<double>(*declared_steps));
}

Count trainer_limit(const Job& job, Count rank, Count limit, RankLayout& layout, Count done) {
  const Scenario& scenario = job.scenario();
  if (scenario.endless || scenario.stop_together) layout.declared_steps.reset();
  if (scenario.endless && limit == kMaxCount)
    limit = saturating_mul(*scenario.max_steps, scenario.grad_accum);
  if (scenario.declared_steps) layout.declared_steps = scenario.declared_steps->of(rank);
  if (scenario.limit_batches)
    limit = std::min(limit, batches_allowed(job, *scenario.limit_batches, layout.declared_steps));
  // A loader that filters, or cuts batches by cost, does not have the length of a plain one.
  if (scenario.depends_on_data() && !scenario.declared_steps) layout.declared_steps.reset();
  if (layout.declared_steps > limit) layout.declared_steps = limit;
  if (!job.loop().stops_at_length || !layout.declared_steps) return limit;
  if (!scenario.endless && !scenario.depends_on_data()) {
    layout.batches_past_length =
        std::max<Count>(std::min(done + layout.batches(), limit) - *layout.declared_steps, 0);
  }
  return *layout.declared_steps;
}

LimitEffect apply_limit(const Job& job, Count limit, RankLayout& layout) {
  const bool endless = job.scenario().endless;
  if (endless) layout.go_round(limit);
  if (limit == kMaxCount) return {.cut = endless};
  const Count batches = layout.batches();
  layout.stop_after(limit);
  return {.cut = endless || batches > limit, .missed = batches < limit};
}

}  // namespace lockstep::inline model
