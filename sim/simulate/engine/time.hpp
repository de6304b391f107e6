// Simulated time is a whole number of ticks.
#pragma once

#include <cmath>
#include <lockstep/core/shape.hpp>

namespace lockstep::simulate {

using Tick = Count;

inline constexpr Count kMicrosecondsPerTick = 50;
inline constexpr Tick kTicksPerSecond = 1'000'000 / kMicrosecondsPerTick;

inline Tick ticks_in(double seconds) { return std::llround(seconds * kTicksPerSecond); }
inline double seconds_in(Tick ticks) { return static_cast<double>(ticks) / kTicksPerSecond; }

}  // namespace lockstep::simulate
