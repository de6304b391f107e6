// The checker, the plan listing and the simulator, each against the row-by-row model. Each function
// says how they disagree, or gives "" if they do not.
#pragma once

#include "fuzz/oracles/row_model.hpp"
#include "sim/check/checker.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::fuzz {

std::string checker_disagrees(const check::CheckResult& checked, const RowModel& model);

std::string plan_disagrees(const Job& job, const RowModel& model);

/// For a job with none of the keys that only the simulator knows: sessions, restarts, faults and so
/// on.
std::string simulator_disagrees(const Job& job, const simulate::SimulationResult& simulated,
                                const check::CheckResult& checked, const RowModel& model);

}  // namespace lockstep::fuzz
