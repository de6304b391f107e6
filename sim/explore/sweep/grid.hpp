// Every combination of the axes' values. Points are numbered with the last axis varying fastest.
#pragma once

#include "sim/explore/sweep/axis.hpp"

namespace lockstep::explore {

/// An index on each axis.
using Place = std::vector<Count>;

/// Copies of a Grid share one base scenario.
class Grid {
 public:
  /// `vary` has KEY=VALUES for each axis. With none, the grid is one point.
  Grid(Scenario base, const std::vector<std::string>& vary);

  /// A grid whose axes may have any names, and which has no scenario.
  static Grid of_any_names(const std::vector<std::string>& vary);

  /// The settings that all points share, which need not be a valid scenario by themselves.
  const Scenario& base() const { return *base_; }
  const std::vector<Axis>& axes() const { return axes_; }
  Count points() const { return points_; }

  /// Null if the key is not varied.
  const Axis* axis(Key key) const;

  bool varies_files() const { return varies_files_; }

  Place place(Count point) const;

  /// Moves to the next point, and returns the first axis that changed.
  std::size_t advance(Place& place) const {
    std::size_t axis = place.size();
    while (axis > 0) {
      --axis;
      if (++place[axis] < axes_[axis].size()) break;
      place[axis] = 0;
    }
    return axis;
  }

  /// Throws an InputError if a value is outside its key's limits.
  Scenario scenario(const Place& place) const;

 private:
  void add(Axis axis);
  void make_last_source_plain(Scenario& base) const;

  std::shared_ptr<const Scenario> base_;
  std::vector<Axis> axes_;
  Count points_ = 1;
  bool varies_files_ = false;
};

}  // namespace lockstep::explore
