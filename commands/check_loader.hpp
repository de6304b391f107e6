#pragma once

#include "commands/command.hpp"
#include "sim/referee/observation.hpp"

namespace lockstep::commands {

/// This command judges what a real loader yielded. Only the Python package calls it.
Answer check_loader(const Request& request, const referee::Observation& seen);

}  // namespace lockstep::commands
