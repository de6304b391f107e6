// Judges every point of a grid, in parallel and in constant space.
#pragma once

#include <atomic>
#include "sim/base/executor.hpp"
#include "sim/base/progress.hpp"
#include "sim/explore/scripts/script_command.hpp"
#include "sim/explore/sweep/heat_map.hpp"
#include "sim/explore/sweep/method.hpp"
#include "sim/explore/sweep/tally.hpp"

namespace lockstep::explore {

struct SweepRequest {
  std::vector<std::string> vary;  ///< KEY=VALUES for each axis.

  /// Adds a last axis: one whole period of the last source's size, upward from the scenario's.
  bool every_row_count = false;
  /// Adds a last axis: a kill after each optimizer step in turn.
  bool every_restart = false;
  Method method;
};

/// The sizes of the last source that `every_row_count` sweeps.
struct RowCountRange {
  Count first = 0;
  Count sizes = 0;
  bool whole_period = false;  ///< The sizes cover at least one period of every point.
  bool exact_odds = false;    ///< The sizes cover a whole number of every point's periods.
};

/// A validated sweep. Some of its points may still be invalid scenarios.
class Sweep {
 public:
  /// Throws an InputError that names what is at fault.
  Sweep(const Scenario& base, const SweepRequest& request);

  explicit Sweep(ScriptCommand script) : grid_(script.grid()), script_(std::move(script)) {}

  /// If there is one, each point is a run of this script, and has no scenario.
  const std::optional<ScriptCommand>& script() const { return script_; }
  const Grid& grid() const { return grid_; }
  const Method& method() const { return method_; }
  const std::optional<RowCountRange>& row_counts() const { return row_counts_; }

  /// Returns a valid point's scenario, in the form that repeats its result outside the sweep.
  Scenario scenario(Count point) const;

 private:
  Grid grid_;
  std::optional<ScriptCommand> script_;
  Method method_;
  std::optional<RowCountRange> row_counts_;
};

/// `reason` says why the point is invalid, if it is.
using PointVisitor = std::function<void(const Point&, const Place&, std::string_view reason)>;

struct SweepResult {
  /// A page lists this many points.
  static constexpr std::size_t kMostShapes = 1000;

  Tally tally;
  // These are empty unless SweepOptions::for_page is set.
  std::vector<HeatMap> heat_maps;
  std::vector<Point> shapes;  ///< The first of the points that were judged.
  bool interrupted = false;

  Verdict verdict() const {
    return interrupted && tally.verdict() == Verdict::safe ? Verdict::unknown : tally.verdict();
  }
};

/// No option changes the tally.
struct SweepOptions {
  Count threads = 0;  ///< 0 is one for each core.
  const Executor* executor = &local_executor();
  Progress progress;

  /// Called for every point in grid order, by one thread at a time.
  PointVisitor each_point;
  bool for_page = false;
  /// Once this flag is set, the sweep ends with the points that it has.
  const std::atomic<bool>* stop = nullptr;
  SaveWork save_work;
};

/// The result before any point is judged.
SweepResult empty_result(const Sweep& sweep, bool for_page);

/// Judges the points that `result` still lacks. It ends as that of an unbroken sweep.
void continue_sweep(const Sweep& sweep, const SweepOptions& options, SweepResult& result);

SweepResult run_sweep(const Sweep& sweep, const SweepOptions& options = {});

}  // namespace lockstep::explore
