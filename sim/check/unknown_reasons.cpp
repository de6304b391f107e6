#include "sim/check/unknown_reasons.hpp"

namespace lockstep::check {

bool may_time_out(const Scenario& scenario, const PassSummary& pass) {
  // Default times are a guess, so they are used only for unequal batch counts in `predict`.
  constexpr KeySet kTimes{Key::read_ms, Key::compute_ms, Key::timeout_s};
  const bool timed = !(scenario.given & kTimes).empty();
  if (scenario.world_size == 1 || (!timed && scenario.mode != Mode::predict)) return false;
  const double batch_ms = 1.5 * (scenario.read_ms + scenario.compute_ms);
  const double timeout_ms = scenario.timeout_s * 1000;
  double batches = 1;
  if (scenario.mode == Mode::predict) {
    if (scenario.epoch_end == EpochEnd::none) return false;
    if (static_cast<double>(pass.most_batches - pass.fewest_batches) * batch_ms >= timeout_ms)
      return true;
    batches = static_cast<double>(pass.most_batches);
  } else if (scenario.mode == Mode::train && scenario.sync == Sync::step) {
    batches = 2 * static_cast<double>(scenario.grad_accum);
  }
  return timed && batches * batch_ms >= timeout_ms;
}

bool meets_between_epochs(const Scenario& scenario) {
  const bool fenced = scenario.epoch_end != EpochEnd::none;
  return scenario.mode == Mode::predict ? fenced
                                        : scenario.joins() && (fenced || scenario.epochs > 1);
}

[[gnu::flatten]] void add_unknown_reasons(const Job& job, const PassSummary& pass,
                                          Judgement& judgement) {
  const Scenario& scenario = job.scenario();
  const auto unknown_reason = [&](UnknownReason reason, bool applies) {
    if (applies) judgement.unknown_reasons.insert(reason);
  };
  unknown_reason(UnknownReason::sessions, scenario.session_counts != SessionCounts::off);
  unknown_reason(UnknownReason::restarts, !scenario.restarts.empty());
  unknown_reason(UnknownReason::faults, scenario.faults);
  unknown_reason(UnknownReason::depends_on_data, scenario.depends_on_data());
  unknown_reason(UnknownReason::shuffle_buffer,
                 scenario.shuffle_buffer > 1 && (pass.limit.cut || job.pipeline()));
  unknown_reason(UnknownReason::slow_ranks, may_time_out(scenario, pass));
  if (!scenario.depends_on_data()) return;

  // The real batches depend on the data, so findings about the counted batches are dropped.
  constexpr FindingIds kStillTrue{FindingId::loader_error, FindingId::ignored_setting,
                                  FindingId::resume_skips_rows};
  std::erase_if(judgement.findings,
                [&](const Finding& finding) { return !kStillTrue.contains(finding.id); });
}

}  // namespace lockstep::check
