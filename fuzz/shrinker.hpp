#pragma once

#include <functional>

#include "fuzz/generators/generate.hpp"

namespace lockstep::fuzz {

/// Whether a scenario is valid, and fails in the way that is being shrunk.
using StillFails = std::function<bool(const Scenario&)>;

/// The smallest failing scenario that it can reach from the one that `record` makes, in at most so
/// many tries. It first edits the choices, which keeps a case on its edge while its shape shrinks,
/// and then the keys themselves. Fixed keys stay.
Scenario shrink(const Space& space, std::vector<Count> record, const StillFails& still_fails,
                Count tries);

}  // namespace lockstep::fuzz
