#pragma once

#include "sim/model/findings/judgement.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::reports {

/// The shell command that gives a scenario to a verb.
std::string scenario_command(std::string_view verb, const Scenario& scenario, const Policy& policy);

}  // namespace lockstep::reports
