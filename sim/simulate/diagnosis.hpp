// Works out from an attempt's final state why the job went wrong.
#pragma once

#include "sim/simulate/actors/attempt.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::simulate {

/// Returns the finding for a collective that is about to pair ranks in different epochs.
Finding drift_finding(const Attempt& attempt);

/// Sets the end time and, after a crash or a hang, the outcome, its finding and the waits.
void diagnose_end(Attempt& attempt, SimulationResult& result);

/// Adds `seen`, the run's first pass with unequal batch counts, with the severity that it earned.
void explain_unequal_steps(const Job& job, Finding seen, SimulationResult& result);

}  // namespace lockstep::simulate
