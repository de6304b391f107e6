// Works out from an attempt's final state why the job went wrong.
#pragma once

#include "sim/simulate/actors/attempt.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::simulate {

/// Returns the finding for a collective that is about to pair ranks in different epochs.
Finding drift_finding(const Attempt& attempt);

/// Sets the end time and, after a crash or a hang, the outcome, its finding and the waits.
void diagnose_end(Attempt& attempt, SimulationResult& result);

}  // namespace lockstep::simulate
