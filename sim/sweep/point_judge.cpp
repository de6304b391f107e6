#include "sim/sweep/point_judge.hpp"

#include "sim/promises/exact_resume.hpp"
#include "sim/ring/ring.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep {
namespace {

void note(const Judgement& judgement, Point& point) {
  point.doubts = judgement.doubts;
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

PointJudge::PointJudge(const Grid& grid, const Method& method)
    : grid_(grid), method_(method), first_resizing_axis_(grid.axes().size()) {
  while (first_resizing_axis_ > 0 && grid.axes()[first_resizing_axis_ - 1].only_resizes())
    --first_resizing_axis_;
}

void PointJudge::judge(const Place& place, std::size_t changed, Point& point) {
  if (method_.by == Runner::ring) {
    note(check_ring(Ring(grid_.scenario(place)), method_.policy).judgement, point);
  } else {
    const Job& job = move_to(place, changed);
    point.step_rows = job.shape().world_size * job.shape().batch_size;
    method_.by == Runner::check ? check_job(job, point) : simulate_job(job, point);
    if (method_.promises) hold_to_promises(job, point);
  }
  point.standing = !point.errors.empty() || !point.broken.empty() ? Standing::unsafe
                   : point.doubts.empty()                         ? Standing::safe
                                                                  : Standing::unknown;
}

inline const Job& PointJudge::move_to(const Place& place, std::size_t changed) {
  if (std::exchange(is_whole_, false) && changed >= first_resizing_axis_) {
    job_->resize([&](Scenario& scenario) {
      const Axis* axis = &grid_.axes()[changed];
      for (const Count index : std::span(place).subspan(changed)) (axis++)->resize(index, scenario);
    });
  } else {
    apply_every_axis(place);
  }
  is_whole_ = true;
  return *job_;
}

void PointJudge::apply_every_axis(const Place& place) {
  if (!job_ || grid_.varies_files()) {  // Only a new Job makes sources of new files.
    job_.emplace(grid_.scenario(place));
    return;
  }
  job_->edit([&](Scenario& scenario) {
    // `explicit` fills these in, and the next strategy must not see that.
    if (!scenario.given.contains(Key::world_size)) scenario.world_size = grid_.base().world_size;
    if (!scenario.given.contains(Key::epochs)) scenario.epochs = grid_.base().epochs;
    for (std::size_t i = 0; i < place.size(); ++i) grid_.axes()[i].apply(place[i], scenario);
  });
}

inline void PointJudge::check_job(const Job& job, Point& point) {
  const CheckResult& result = checker_.check(job, method_.policy);
  note(result.judgement, point);
  point.counted = result.counted;
  if (!result.counted) return;
  point.sampled = job.variant().draws_at_random;
  point.unread = result.pass.rows.unread;
  point.repeated = result.pass.rows.repeated;
  point.fewest_steps = result.pass.fewest_steps;
  point.most_steps = result.pass.most_steps;
}

void PointJudge::simulate_job(const Job& job, Point& point) const {
  SimulationOptions options{.policy = method_.policy};
  if (grid_.axis(Key::seed) != nullptr) options.seeds = 1;
  const SimulationResult result = simulate(job, options);
  note(result.judgement, point);
  if (method_.promises && job.promises().contains(Promise::exact_resume) &&
      breaks_exact_resume(job, result.judgement)) {
    point.broken.insert(Promise::exact_resume);
  }
  point.counted = result.outcome != Outcome::unknown && !result.steps.empty();
  if (!point.counted) return;
  point.sampled = job.variant().draws_at_random;
  point.unread = result.unread;
  point.repeated = result.repeated;
  point.fewest_steps = std::ranges::min(result.steps);
  point.most_steps = std::ranges::max(result.steps);
}

void PointJudge::hold_to_promises(const Job& job, Point& point) {
  const PromiseResult& result = promise_checker_.check(job, job.promises(), method_.policy.budget);
  point.broken = point.broken | result.ids();
  if (result.over_budget) point.doubts.insert(Doubt::over_budget);
}

}  // namespace lockstep
