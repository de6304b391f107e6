// Gate cases with `run = "sweep"`, which fail if any point does.
#pragma once

#include <atomic>

#include "sim/model/findings/gate_case.hpp"
#include "sim/model/scenario/documents.hpp"

namespace lockstep::commands {

/// The keys that only such a case has.
inline constexpr auto kSweepKeys = names("vary", "every_row_count", "every_restart", "simulate");

/// Sweeps the case's scenario under its policy, and fills in its result.
void run_gate_sweep(const Document& document, GateCase& gate, const std::atomic<bool>* stop);

}  // namespace lockstep::commands
