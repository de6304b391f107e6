#pragma once

#include "sim/model/findings/judgement.hpp"
#include "sim/model/scenario/scenario.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::reports {

/// The result is the shell command that runs `verb` on the scenario.
std::string scenario_command(std::string_view verb, const Scenario& scenario, const Policy& policy);

/// The `lockstep run` that repeats a job.
std::string script_command(const referee::ScriptJob& job);

}  // namespace lockstep::reports
