#pragma once

#include "sim/check/checker.hpp"
#include "sim/promises/promise_checker.hpp"
#include "sim/sweep/grid.hpp"
#include "sim/sweep/method.hpp"
#include "sim/sweep/point.hpp"

namespace lockstep {

/// Judges points one after another, editing one Job so that a point allocates next to nothing.
class PointJudge {
 public:
  PointJudge(const Grid& grid, const Method& method);

  /// A copy. In one that threads share, an axis could lie in a cache line that another writes.
  const Grid& grid() const { return grid_; }

  /// The axes before `changed` are where they were at the last call. Throws an InputError for a
  /// point that is not a valid scenario.
  void judge(const Place& place, std::size_t changed, Point& point);

 private:
  const Job& move_to(const Place& place, std::size_t changed);
  void apply_every_axis(const Place& place);
  void check_job(const Job& job, Point& point);
  void simulate_job(const Job& job, Point& point) const;
  void hold_to_promises(const Job& job, Point& point);

  Grid grid_;
  Method method_;
  std::size_t first_resizing_axis_;  // From it on, all axes only resize the job.
  bool is_whole_ = false;            // The last change to the job did not throw.
  std::optional<Job> job_;
  Checker checker_;
  PromiseChecker promise_checker_;
};

}  // namespace lockstep
