#pragma once

#include "reports/messages/assumptions.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::reports {

/// How the unsafe points lie along one axis, or nothing if the axis makes no difference.
std::string pattern_words(const explore::Axis& axis, const explore::AxisTally& tally);

/// The unsafe values of a grid of one axis.
std::string unsafe_values_words(const explore::Axis& axis, const explore::Tally& tally);

/// The command that repeats one valid point.
std::string point_command(const explore::Sweep& sweep, Count point);

/// "world_size=4 batch_size=32".
std::string point_words(const explore::Grid& grid, Count point);

/// For a tally that has some: how many, and the first reason.
std::string invalid_points_line(const explore::Tally& tally);

Assumptions sweep_assumptions(const explore::Sweep& sweep);

}  // namespace lockstep::reports
