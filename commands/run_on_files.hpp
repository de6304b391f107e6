// Runs a command on each scenario of some files, and writes the reports as one document.
#pragma once

#include "commands/command.hpp"

namespace lockstep::commands {

/// `request.scenario` holds the keys that override those of the files. `out` is a path, or empty
/// for standard output. Of many scenarios, a bad one is reported in its place and the rest go on.
Status run_on_files(const Command& command, Request request, const std::string& out);

}  // namespace lockstep::commands
