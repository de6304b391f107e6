#pragma once

#include "sim/simulate/simulate.hpp"

namespace lockstep::simulate {

/// Runs one seed through all restarts. `reshaped` is the job after each one. Throws OverBudget.
SimulationResult run_seed(const Job& job, const std::vector<Job>& reshaped, Count seed,
                          const SimulationOptions& options, Budget& budget);

}  // namespace lockstep::simulate
