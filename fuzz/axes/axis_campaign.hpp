// A campaign on the user's own code. It draws points of a grid, and shrinks each distinct failure
// toward the low end of every axis.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "fuzz/campaign.hpp"
#include "sim/explore/sweep/grid.hpp"

namespace lockstep::fuzz {

/// Faults with one id and one site count as one failure.
struct PointFault {
  std::string id;
  std::string site;  ///< "file:line", or empty.
  std::string message;
  std::string injected;  ///< The rare event that brought it out, as `--inject` places it.
  bool follows_restart = false;
};

struct PointOutcome {
  std::vector<PointFault> faults;
  std::string unjudged;  ///< Why a point with no fault cannot be called safe, if it cannot.
};

/// Only one thread at a time calls a judge, so it may keep processes. What it throws ends the
/// campaign.
using JudgePoint = std::function<PointOutcome(const explore::Place&)>;

/// A campaign that is given those of an earlier one passes quickly through all that it had done.
using PointOutcomes = std::map<explore::Place, PointOutcome>;

struct AxisGoal {
  explore::Grid grid;
  std::function<JudgePoint()> make_judge;
  Count seed = 0;
  Count usual_cases = 0;  ///< If the options give no limit.
  Count shrink_tries = 0;
  std::vector<explore::Place> first;  ///< These are tried before any is drawn.
};

struct AxisFailure {
  PointFault fault;
  explore::Place place;
  Count found_after = 0;
  std::string replay;  ///< The caller fills in these two.
  std::string saved_as;
};

struct AxisResult {
  Count cases = 0;
  Count unjudged = 0;
  explore::Place first_unjudged;
  std::string why_unjudged;
  std::vector<AxisFailure> failures;
  bool is_exhaustive = false;
  bool interrupted = false;

  Verdict verdict() const {
    if (!failures.empty()) return Verdict::unsafe;
    return interrupted || unjudged > 0 || cases == 0 ? Verdict::unknown : Verdict::safe;
  }
};

/// Given a seed and `cases`, the result is the same on any number of threads.
AxisResult run_axis_campaign(const AxisGoal& goal, const CampaignOptions& options,
                             PointOutcomes& outcomes);

}  // namespace lockstep::fuzz
