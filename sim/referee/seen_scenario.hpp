// Describes a script as a scenario, so that `check` can judge it at another size.
#pragma once

#include <optional>
#include <vector>

#include "sim/model/scenario/scenario.hpp"
#include "sim/referee/attempt.hpp"
#include "sim/referee/judge/comparisons.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// Finds the scenario of the first training pass, if the job wants it, or was rehearsed in another
/// shape than its own. It counts only if `check` on it has the batches and the verdict of `result`.
/// If it has a loader that `check` knows, the job's own shape is judged by it.
void carry_to_check(const Attempt& attempt, Comparisons& others, ScriptResult& result);

/// The scenario as a TOML file.
std::string scenario_file(const Scenario& scenario);

}  // namespace lockstep::referee
