// `lockstep.fuzz_loader`, which only Python can call, since the loader is a Python object.
#pragma once

#include <functional>
#include <string>

#include "commands/command.hpp"
#include "fuzz/axes/axis_campaign.hpp"

namespace lockstep::commands {

/// The request is one for `fuzz`. Both functions are called on this thread. `replay` gives the call
/// that repeats a point.
Answer fuzz_loader(const Request& request, const fuzz::JudgePoint& judge,
                   const std::function<std::string(const explore::Place&)>& replay);

}  // namespace lockstep::commands
