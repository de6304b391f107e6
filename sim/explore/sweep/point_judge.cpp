#include "sim/explore/sweep/point_judge.hpp"

#include "sim/check/promises/exact_resume.hpp"
#include "sim/ring/ring.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::explore {
namespace {

void note(const Judgement& judgement, Point& point) {
  point.unknown_reasons = judgement.unknown_reasons;
  for (const Finding& finding : judgement.findings) {
    if (finding.severity == Severity::error) {
      point.errors.insert(finding.id);
    } else {
      ++point.warnings;
      if (finding.allowed) point.allowed.insert(finding.id);
    }
  }
}

}  // namespace

void PointJudge::judge(const Place& place, std::size_t changed, Point& point) {
  if (method_.by == Runner::ring) {
    note(ring::check_ring(ring::Ring(grid_.scenario(place)), method_.policy).judgement, point);
  } else {
    const Job& job = move_to(place, changed);
    point.step_rows = job.shape().world_size * job.shape().batch_size;
    method_.by == Runner::check ? check_point(job, point) : simulate_point(job, point);
    if (method_.promises) hold_to_promises(job, point);
  }
  point.verdict = !point.errors.empty() || !point.broken.empty() ? PointVerdict::unsafe
                  : point.unknown_reasons.empty()                ? PointVerdict::safe
                                                                 : PointVerdict::unknown;
}

const Job& PointJudge::move_to(const Place& place, std::size_t changed) {
  // If this throws, the job is left half changed, and the next point must set every axis.
  if (!std::exchange(is_whole_, false)) changed = 0;
  if (!job_ || grid_.varies_files()) {  // Only a new Job makes sources of new files.
    job_.emplace(grid_.scenario(place));
  } else {
    job_->edit([&](Scenario& scenario) {
      // The `explicit` strategy fills these keys in, so they are reset for the next point.
      if (!scenario.given.contains(Key::world_size)) scenario.world_size = grid_.base().world_size;
      if (!scenario.given.contains(Key::epochs)) scenario.epochs = grid_.base().epochs;
      for (std::size_t i = changed; i < place.size(); ++i)
        grid_.axes()[i].apply(place[i], scenario);
    });
  }
  is_whole_ = true;
  return *job_;
}

inline void PointJudge::check_point(const Job& job, Point& point) {
  const check::CheckResult& result = checker_.check(job, method_.policy);
  note(result.judgement, point);
  point.counted = result.counted;
  if (!result.counted) return;
  point.sampled = job.draws_at_random();
  point.unread = result.pass.rows.unread;
  point.repeated = result.pass.rows.repeated;
  point.fewest_batches = result.pass.fewest_batches;
  point.most_batches = result.pass.most_batches;
}

void PointJudge::simulate_point(const Job& job, Point& point) const {
  simulate::SimulationOptions options{.policy = method_.policy};
  if (grid_.axis(Key::seed) != nullptr) options.seeds = 1;
  const simulate::SimulationResult result = simulate::simulate_job(job, options);
  note(result.judgement, point);
  if (method_.promises && job.promises().contains(Promise::exact_resume) &&
      check::breaks_exact_resume(job, result.judgement)) {
    point.broken.insert(Promise::exact_resume);
  }
  point.counted = result.outcome != Outcome::unknown && !result.steps.empty();
  if (!point.counted) return;
  point.sampled = job.draws_at_random();
  point.unread = result.unread;
  point.repeated = result.repeated;
  point.fewest_batches = std::ranges::min(result.steps);
  point.most_batches = std::ranges::max(result.steps);
}

void PointJudge::hold_to_promises(const Job& job, Point& point) {
  const check::PromiseResult& result =
      promise_checker_.check(job, job.promises(), method_.policy.budget);
  point.broken = point.broken | result.ids();
  if (result.over_budget) point.unknown_reasons.insert(UnknownReason::over_budget);
}

}  // namespace lockstep::explore
