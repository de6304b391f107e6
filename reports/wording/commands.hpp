#pragma once

#include "sim/scenario/scenario.hpp"
#include "sim/verdict/judgement.hpp"

namespace lockstep {

/// The shell command that gives a scenario to a verb.
std::string scenario_command(std::string_view verb, const Scenario& scenario, const Policy& policy);

}  // namespace lockstep
