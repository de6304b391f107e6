// run_on_files runs a command on each scenario in some files, and writes one combined report.
#pragma once

#include "commands/command.hpp"

namespace lockstep::commands {

/// `request.scenario` holds the keys that override those of the files. An empty `out` means
/// standard output. If one of several scenarios is bad, it is reported and the rest still run.
Status run_on_files(const Command& command, Request request, const std::string& out);

}  // namespace lockstep::commands
