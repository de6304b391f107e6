// Halts an attempt's ranks at a number of optimizer steps. probe/halting.py is the other side.
#pragma once

#include "sim/referee/attempt.hpp"

namespace lockstep::referee {

class Halting {
 public:
  Halting(const Start& start, const Watching& watching);

  /// Sets a limit, if the job has trained for longer than the patience.
  void watch_time(Attempt& attempt);
  /// Call this when no rank can go on. Returns false if that is the end of the attempt.
  bool lets_ranks_go_on(const AttemptRecord& record);

 private:
  void write(Count value) const;

  const Start& start_;
  const Watching& watching_;
  Descriptor file_;
  std::optional<Count> limit_;
  int releases_ = 0;
  std::optional<Clock::time_point> first_step_;
  std::optional<Clock::time_point> drain_ends_;
};

}  // namespace lockstep::referee
