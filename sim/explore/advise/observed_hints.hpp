#pragma once

#include "sim/explore/advise/hints.hpp"
#include "sim/referee/observed_loader.hpp"

namespace lockstep::explore {

/// Returns hints for a real loader, given its verdict `result`.
Hints observed_hints(const Scenario& scenario, const referee::Observation& seen,
                     const referee::ObservedResult& result);

}  // namespace lockstep::explore
