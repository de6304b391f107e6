// Describes a script as a scenario, so that `check` can judge it at another size.
#pragma once

#include <optional>
#include <vector>

#include "sim/model/scenario/scenario.hpp"
#include "sim/referee/judge/judge_pass_rows.hpp"

namespace lockstep::referee {

/// The scenario of the first training pass. It is given only if `check` on it has the batches and
/// the verdict of `result`. Its strategy is `explicit` if no other fits.
std::optional<Scenario> seen_scenario(const ScriptJob& job, const std::vector<ScriptPass>& passes,
                                      const Watch& watch, const Reference& reference,
                                      const ScriptResult& result);

/// The scenario as a TOML file.
std::string scenario_file(const Scenario& scenario);

}  // namespace lockstep::referee
