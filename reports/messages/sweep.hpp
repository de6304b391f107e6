#pragma once

#include "reports/messages/assumptions.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::reports {

/// The message says where the unsafe points lie on an axis, or is empty if the axis has no effect.
std::string pattern_words(const explore::Axis& axis, const explore::AxisTally& tally);

/// The message lists the unsafe values, for a grid in which only this axis varies.
std::string unsafe_values_words(const explore::Axis& axis, const explore::Tally& tally);

/// The command repeats one point, which must be valid.
std::string point_command(const explore::Sweep& sweep, Count point);

/// The result reads like "world_size=4 batch_size=32".
std::string place_words(const explore::Grid& grid, const explore::Place& place);
inline std::string point_words(const explore::Grid& grid, Count point) {
  return place_words(grid, grid.place(point));
}
/// The axes, as they were given.
std::string varied_words(const explore::Grid& grid);

/// The line counts the invalid points and gives the first reason. The tally must have some.
std::string invalid_points_line(const explore::Tally& tally);

/// Whether the user has given or varied a time or a global batch.
bool asks_about_cost(const explore::Grid& grid);

Assumptions sweep_assumptions(const explore::Sweep& sweep);

}  // namespace lockstep::reports
