#pragma once

#include "sim/explore/advise/hints.hpp"
#include "sim/referee/observed_loader.hpp"

namespace lockstep::explore {

/// Hints for a real loader, of which `result` is the verdict.
Hints observed_hints(const Scenario& scenario, const referee::Observation& seen,
                     const referee::ObservedResult& result);

}  // namespace lockstep::explore
