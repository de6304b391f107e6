// A sweep's points as seen along two of its axes.
#pragma once

#include "sim/explore/sweep/grid.hpp"
#include "sim/explore/sweep/point.hpp"

namespace lockstep::explore {

struct HeatCell {
  CountsBy<PointVerdict> verdicts;
  FindingIds errors;
  Promises broken;

  /// The cell's first point with its worst verdict: unsafe, then unknown, safe, invalid, skipped.
  Count example = -1;
  PointVerdict example_verdict = PointVerdict::invalid;
};

struct HeatMap {
  /// Positions in Grid::axes(). A grid of one axis has one map, of one row, with no `down`.
  std::size_t across = 0;
  std::optional<std::size_t> down;

  Bins columns;
  std::optional<Bins> rows;
  std::vector<HeatCell> cells;  ///< Row by row.

  const HeatCell& cell(Count row, Count column) const {
    return cells[row * columns.count + column];
  }

  void add(const Point& point, const Place& place);
};

/// The limit on the cells of all of a sweep's maps together.
inline constexpr Count kMostHeatCells = 6144;

/// An empty map for each pair of the five longest axes that have more than one value.
std::vector<HeatMap> empty_heat_maps(const Grid& grid);

}  // namespace lockstep::explore
