#pragma once

#include "sim/simulate/simulate.hpp"

namespace lockstep::simulate {

/// One run of a job, through all its restarts. `reshaped` is the job after each. Throws OverBudget.
SimulationResult run_seed(const Job& job, const std::vector<Job>& reshaped, Count seed,
                          const SimulationOptions& options, Budget& budget);

}  // namespace lockstep::simulate
