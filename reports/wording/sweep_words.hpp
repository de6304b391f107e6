#pragma once

#include "reports/wording/assumptions.hpp"
#include "sim/sweep/sweep.hpp"

namespace lockstep {

/// How the unsafe points lie along one axis, or nothing if the axis makes no difference.
std::string pattern_words(const Axis& axis, const AxisTally& tally);

/// The unsafe values of a grid of one axis.
std::string unsafe_values_words(const Axis& axis, const Tally& tally);

/// The command that repeats one valid point.
std::string point_command(const Sweep& sweep, Count point);

/// "world_size=4 batch_size=32".
std::string point_words(const Grid& grid, Count point);

/// For a tally that has some: how many, and the first reason.
std::string invalid_points_line(const Tally& tally);

Assumptions sweep_assumptions(const Sweep& sweep);

}  // namespace lockstep
