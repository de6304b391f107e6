#pragma once

#include "sim/base/choices.hpp"
#include "sim/explore/sweep/grid.hpp"

namespace lockstep::fuzz {

/// An index on the axis, more often at an end than elsewhere.
Count draw_index(const explore::Axis& axis, Choices& draw);

/// The axis with the most values, which is usually the size of the data.
std::size_t longest_axis(const explore::Grid& grid);

/// A point whose longest axis is often just beside a multiple of the other axes' values.
explore::Place draw_place(const explore::Grid& grid, Choices& draw);

}  // namespace lockstep::fuzz
