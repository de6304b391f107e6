// The options of every verb that can start a script.
#pragma once

#include <vector>

#include "commands/options.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::commands {

/// Returns `own`, followed by the options for the interpreter, the sandbox and the rehearsal. A
/// verb that has scenario keys takes a script's other settings from those.
std::vector<Option> with_script_options(std::vector<Option> own, bool has_scenario_keys = true);

/// A job with those settings, and with no command yet.
referee::ScriptJob script_job_of(const Options& options);

}  // namespace lockstep::commands
