// These functions compare the checker, the plan listing and the simulator with the row-by-row
// model. Each one describes the disagreement, or returns "" if there is none.
#pragma once

#include "fuzz/oracles/row_model.hpp"
#include "fuzz/oracles/row_model_restarts.hpp"
#include "sim/check/checker.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::fuzz {

std::string checker_disagrees(const check::CheckResult& checked, const RowModel& model);

std::string plan_disagrees(const Job& job, const RowModel& model);

/// The job must have no keys that only the simulator models, such as sessions, restarts or faults.
std::string simulator_disagrees(const Job& job, const simulate::SimulationResult& simulated,
                                const check::CheckResult& checked, const RowModel& model);

/// The simulated job must have completed, with scripted restarts only.
std::string ledger_disagrees(const simulate::SimulationResult& simulated,
                             const RestartModel& model);

bool gets_to_end(Outcome outcome);

/// Where `check` has followed a job's restarts to a verdict, the simulator must find the same.
std::string restarts_disagree(const Job& job, const Judgement& checked,
                              const simulate::SimulationResult& simulated);

}  // namespace lockstep::fuzz
