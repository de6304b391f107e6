#pragma once

#include "commands/command.hpp"
#include "sim/referee/observation.hpp"

namespace lockstep::commands {

/// Judges what a real loader was seen to yield. Only Python can ask, since only it can run one.
Answer check_loader(const Request& request, const referee::Observation& seen);

}  // namespace lockstep::commands
