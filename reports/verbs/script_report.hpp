#pragma once

#include <string>

#include "reports/report.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::reports {

/// `scenario_path` is where the user asked for the scenario to be saved, if anywhere.
Report script_report(const referee::ScriptResult& result, const std::string& scenario_path);

}  // namespace lockstep::reports
