#pragma once

#include <map>
#include "sim/check/checker.hpp"
#include "sim/check/promises/promise_checker.hpp"
#include "sim/explore/sweep/grid.hpp"
#include "sim/explore/sweep/method.hpp"
#include "sim/explore/sweep/point.hpp"
#include "sim/explore/sweep/restart_steps.hpp"

namespace lockstep::explore {

/// Judges points one after another, editing one Job so that a point allocates next to nothing.
class PointJudge {
 public:
  PointJudge(Grid grid, const Method& method) : grid_(std::move(grid)), method_(method) {}

  /// Each judge has its own copy of the grid, to avoid false sharing between threads.
  const Grid& grid() const { return grid_; }

  /// The axes before `changed` must be as in the last call. An invalid point throws an InputError.
  void judge(const Place& place, std::size_t changed, Point& point);

 private:
  const Job& move_to(const Place& place, std::size_t changed);
  void judge_restart(const Place& place, Point& point);
  void judge_job(const Job& job, Point& point);
  void check_point(const Job& job, Point& point);
  void simulate_point(const Job& job, Point& point) const;
  void hold_to_promises(const Job& job, Point& point);

  Grid grid_;
  Method method_;
  bool is_whole_ = false;  // The last change to the job did not throw.
  std::optional<Job> job_;
  check::Checker checker_{first_parting, check::Detail::counts};
  check::PromiseChecker promise_checker_;

  // These are for a last axis that places a restart, and hold while the other axes stay put.
  Place outer_place_;
  std::optional<RestartSteps> restart_steps_;
  std::map<Count, Point> by_step_;
};

}  // namespace lockstep::explore
