// The sentences that sum up a rehearsal.
#pragma once

#include <string>
#include <vector>

#include "sim/referee/script_result.hpp"

namespace lockstep::reports {

std::string script_headline(const referee::ScriptResult& result);

/// A finding in the shape that the job asks for has the words of `check`, for that scenario.
Scenario scenario_of_findings(const referee::ScriptResult& result);

/// What this run could not tell. The table of checks gives some of it, if that `is_shown`.
std::vector<std::string> not_checked(const referee::ScriptResult& result, bool table_is_shown);

/// `scenario_path` is where the user asked for the scenario to be saved, if anywhere.
std::vector<std::string> remarks(const referee::ScriptResult& result,
                                 const std::string& scenario_path);

}  // namespace lockstep::reports
