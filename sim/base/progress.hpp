#pragma once

#include <functional>
#include <lockstep/core/shape.hpp>

namespace lockstep::inline base {

/// Told now and then how far long work has come, by one thread at a time. A total of 0 is unknown.
/// It may be empty, and it may throw to end the work.
using Progress = std::function<void(Count done, Count total)>;

}  // namespace lockstep::inline base
