#include "sim/check/doubts.hpp"

namespace lockstep {

bool may_time_out(const Scenario& scenario, const PassSummary& pass) {
  // With the default times this would be a guess about the job's speed, not a fact about it.
  constexpr KeySet kTimes{Key::read_ms, Key::compute_ms, Key::timeout_s};
  const bool timed = !(scenario.given & kTimes).empty();
  if (scenario.world_size == 1 || (!timed && scenario.mode != Mode::predict)) return false;
  const double batch_ms = 1.5 * (scenario.read_ms + scenario.compute_ms);
  const double timeout_ms = scenario.timeout_s * 1000;
  double batches = 1;
  if (scenario.mode == Mode::predict) {
    if (scenario.epoch_end == EpochEnd::none) return false;
    if (static_cast<double>(pass.most_steps - pass.fewest_steps) * batch_ms >= timeout_ms)
      return true;
    batches = static_cast<double>(pass.most_steps);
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

[[gnu::flatten]] void doubt_the_run(const Job& job, const PassSummary& pass, Judgement& judgement) {
  const Scenario& scenario = job.scenario();
  const auto doubt = [&](Doubt reason, bool applies) {
    if (applies) judgement.doubts.insert(reason);
  };
  doubt(Doubt::sessions, scenario.session_counts != SessionCounts::off);
  doubt(Doubt::restarts, !scenario.restarts.empty());
  doubt(Doubt::faults, scenario.faults);
  doubt(Doubt::depends_on_data, scenario.depends_on_data());
  doubt(Doubt::shuffle_buffer, scenario.shuffle_buffer > 1 && (pass.limit_cut || job.pipeline()));
  doubt(Doubt::slow_ranks, may_time_out(scenario, pass));
  if (!scenario.depends_on_data()) return;

  // The real batches are not the ones that were counted.
  constexpr FindingIds kStillTrue{FindingId::loader_error, FindingId::ignored_setting,
                                  FindingId::resume_skips_rows};
  std::erase_if(judgement.findings,
                [&](const Finding& finding) { return !kStillTrue.contains(finding.id); });
}

}  // namespace lockstep
