// A call from Python arrives as JSON, so that the program's strict readers validate it.
#pragma once

#include <string_view>

#include "commands/command.hpp"

namespace lockstep::python {

/// `json` has `keys`, `options`, and either `files` (for gate) or `base`, a scenario or its path.
commands::Request read_request(const commands::Command& command, std::string_view json,
                               const Progress& progress = {});

}  // namespace lockstep::python
