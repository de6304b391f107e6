// The options of every verb that can start a script.
#pragma once

#include <vector>

#include "commands/options.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::commands {

/// Returns `own`, followed by the options for the interpreter and the sandbox.
std::vector<Option> with_script_options(std::vector<Option> own);

/// A job with those settings, and with no script yet.
referee::ScriptJob script_job_of(const Options& options);

}  // namespace lockstep::commands
