#include "sim/explore/sweep/point_judge.hpp"

#include <new>
#include "sim/check/promises/exact_resume.hpp"
#include "sim/explore/sweep/memory_share.hpp"
#include "sim/ring/ring.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::explore {
namespace {

void note(const Judgement& judgement, Point& point) {
  // A verdict must not depend on what other threads happened to hold.
  if (judgement.unknown_reasons.contains(UnknownReason::over_budget) &&
      judgement.limit == Limit::machine_memory)
    throw std::bad_alloc();
  point.unknown_reasons = judgement.unknown_reasons;
  point.measured = judgement.measures.has_value();
  if (point.measured) point.measures = *judgement.measures;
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
  } else if (const Job& job = move_to(place, changed); !grid_.axes().back().places_restart()) {
    judge_job(job, point);
  } else {
    judge_restart(place, point);
    if (point.verdict == PointVerdict::skipped) return;
  }
  point.verdict = !point.errors.empty() || !point.broken.empty() ? PointVerdict::unsafe
                  : point.unknown_reasons.empty()                ? PointVerdict::safe
                                                                 : PointVerdict::unknown;
}

void PointJudge::judge_job(const Job& job, Point& point) {
  point.step_rows = job.shape().world_size * job.shape().batch_size;
  point.grad_accum = job.scenario().grad_accum;
  const MemoryShare share(job, method_.by);
  method_.by == Runner::check ? check_point(job, point) : simulate_point(job, point);
  if (method_.promises) hold_to_promises(job, point);
  if (share.is_large()) checker_ = check::Checker(first_parting, check::Detail::counts);
}

void PointJudge::judge_restart(const Place& place, Point& point) {
  constexpr std::size_t kMostKept = 16'384;
  if (Place outer(place.begin(), place.end() - 1); !restart_steps_ || outer != outer_place_) {
    by_step_.clear();
    restart_steps_.emplace(*job_, method_.policy);
    outer_place_ = std::move(outer);
  }
  const Count step = job_->scenario().restarts[0].after_steps;
  if (step > restart_steps_->last().value_or(kMaxCount)) {
    point.verdict = PointVerdict::skipped;
    return;
  }
  const std::optional<Count> same =
      method_.by == Runner::check ? restart_steps_->equivalent(step) : std::nullopt;
  if (!same) return judge_job(*job_, point);

  const Count index = point.index;
  if (const auto known = by_step_.find(*same); known != by_step_.end()) {
    point = known->second;
  } else {
    Job saved_there = *job_;
    saved_there.edit([&](Scenario& scenario) {
      scenario.checkpoint_every = 1;
      scenario.restarts[0].after_steps = *same;
    });
    judge_job(saved_there, point);
    if (by_step_.size() < kMostKept) by_step_[*same] = point;
  }
  point.index = index;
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
  point.unread = result.unread();
  point.repeated = result.repeated();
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
