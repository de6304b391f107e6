#pragma once

#include <functional>

#include "fuzz/generators/generate.hpp"

namespace lockstep::fuzz {

/// The predicate is true if a scenario is valid and still shows the failure that is being shrunk.
using StillFails = std::function<bool(const Scenario&)>;

/// `shrink` minimises the failing scenario that `record` generates, in at most `tries` tries. It
/// edits the choices first, which keeps the case on its edge, and then the keys that are not fixed.
Scenario shrink(const Space& space, std::vector<Count> record, const StillFails& still_fails,
                Count tries);

}  // namespace lockstep::fuzz
