// Lays sets of rows over each other, at a cost that does not depend on how many rows they hold.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "sim/base/budget.hpp"
#include "sim/model/layout/band.hpp"

namespace lockstep::check {

inline constexpr std::size_t kMaxLayers = 3;

/// How many times each layer holds a row.
using Depths = std::array<Count, kMaxLayers>;

/// Sorts the bands, and merges those that are equal or lie side by side.
void compact(std::vector<Band>& bands);

/// Splits rows [0, total) into cells whose rows all have the same depths, and visits each cell.
void overlay(std::span<const std::span<const Band>> layers, Count total, Budget& budget,
             const std::function<void(const Band& cell, const Depths&)>& visit);

}  // namespace lockstep::check
