#pragma once

#include "reports/wording/assumptions.hpp"
#include "sim/sweep/sweep.hpp"

namespace lockstep {

/// How the unsafe points lie along one axis, or nothing if the axis makes no difference.
std::string pattern_words(const Axis& axis, const AxisTally& tally);

/// The unsafe values of a grid of one axis.
std::string unsafe_values_words(const Axis& axis, const Tally& tally);

Assumptions sweep_assumptions(const Sweep& sweep);

}  // namespace lockstep
