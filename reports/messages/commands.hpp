#pragma once

#include "sim/model/findings/judgement.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::reports {

/// The result is the shell command that runs `verb` on the scenario.
std::string scenario_command(std::string_view verb, const Scenario& scenario, const Policy& policy);

}  // namespace lockstep::reports
