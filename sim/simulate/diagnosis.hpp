// Reads off a stage why its job went wrong.
#pragma once

#include "sim/simulate/actors/attempt.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::simulate {

/// For a collective that is about to pair ranks of different epochs.
Finding drift_finding(const Attempt& attempt);

/// Once nothing more can happen: sets the time and, for a crash or a hang, the outcome, its finding
/// and who waits for whom.
void diagnose_end(Attempt& attempt, SimulationResult& result);

}  // namespace lockstep::simulate
