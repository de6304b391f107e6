#pragma once

#include <functional>
#include <lockstep/core/shape.hpp>

namespace lockstep::inline base {

/// A callback for the progress of long work, called by one thread at a time. A total of 0 means
/// unknown. The callback may be empty, and it may throw to cancel the work.
using Progress = std::function<void(Count done, Count total)>;

}  // namespace lockstep::inline base
