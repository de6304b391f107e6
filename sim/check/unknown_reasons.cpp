#include "sim/check/unknown_reasons.hpp"

namespace lockstep::check {

bool may_time_out(const Job& job, const PassSummary& pass) {
  const Scenario& scenario = job.scenario();
  const Loop& loop = job.loop();
  // Default times are a guess, so they are used only for unequal ranks that run freely.
  constexpr KeySet kTimes{Key::read_ms, Key::compute_ms, Key::compute_ms_per_row, Key::timeout_s};
  const bool timed = !(scenario.given & kTimes).empty();
  const bool runs_freely = !loop.trains && !loop.meets_on_every_batch();
  if (scenario.world_size == 1 || (!timed && !runs_freely)) return false;
  const double batch_ms =
      1.5 * (scenario.read_ms + scenario.compute_ms +
             scenario.compute_ms_per_row * static_cast<double>(pass.batch_size));
  const double timeout_ms = scenario.timeout_s * 1000;
  double batches = 1;
  if (runs_freely && loop.meets_after_epochs()) {
    if (static_cast<double>(pass.most_batches - pass.fewest_batches) * batch_ms >= timeout_ms)
      return true;
    batches = static_cast<double>(pass.most_batches);
  } else if (runs_freely && !loop.meets_on_first_batch()) {
    return false;
  } else if (loop.trains && loop.skips_syncs) {
    batches = 2 * static_cast<double>(loop.grad_accum);
  }
  return timed && batches * batch_ms >= timeout_ms;
}

bool verdict_depends_on_data(const Job& job) {
  const Scenario& scenario = job.scenario();
  if (!scenario.depends_on_data()) return false;
  // A filter before the split, or stop_together, leaves equal counts. What is left to chance is the
  // last batch, which is harmless in a long training pass unless one of these keys makes it matter.
  constexpr KeySet kStrict{Key::declared_steps, Key::max_unread, Key::max_repeated};
  constexpr double kLongPass = 100;
  const JobShape& shape = job.shape();
  const auto turn = static_cast<double>(saturating_mul(
      saturating_mul(shape.world_size * shape.num_workers, shape.batch_size), scenario.grad_accum));
  const bool is_long =
      static_cast<double>(job.total_rows()) * scenario.keep_rate >= kLongPass * turn;
  const bool stay_in_step =
      job.stops_together() ||
      (job.filters_before_split() && !scenario.given.contains(Key::batch_cost_size));
  return !stay_in_step || !job.when_data_ends().empty() || !job.loop().trains || !is_long ||
         scenario.smallest_batch() > 1 || job.pipeline() || !(scenario.given & kStrict).empty();
}

[[gnu::flatten]] void add_unknown_reasons(const Job& job, const PassSummary& pass,
                                          Judgement& judgement) {
  const Scenario& scenario = job.scenario();
  const auto unknown_reason = [&](UnknownReason reason, bool applies) {
    if (applies) judgement.unknown_reasons.insert(reason);
  };
  const bool gathers_short_batch =
      job.loop().each_batch.contains(Activity::gather) && pass.smallest_batch < pass.batch_size;
  unknown_reason(UnknownReason::sessions, scenario.has_sessions());

  unknown_reason(UnknownReason::faults, scenario.faults);
  unknown_reason(UnknownReason::depends_on_data, verdict_depends_on_data(job));
  unknown_reason(UnknownReason::shuffle_buffer,
                 scenario.shuffle_buffer > 1 && (pass.limit.cut || job.stops_together() ||
                                                 job.pipeline() || gathers_short_batch));
  unknown_reason(UnknownReason::slow_ranks, may_time_out(job, pass));
  if (!judgement.unknown_reasons.contains(UnknownReason::depends_on_data)) return;
  // The real batches depend on the data, so findings about the counted batches are dropped.
  constexpr FindingIds kStillTrue{FindingId::loader_error, FindingId::ignored_setting,
                                  FindingId::resume_skips_rows};
  std::erase_if(judgement.findings,
                [&](const Finding& finding) { return !kStillTrue.contains(finding.id); });
}

}  // namespace lockstep::check
