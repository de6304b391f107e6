// A call from Python. It crosses as JSON, so that the program's own strict readers judge it.
#pragma once

#include <string_view>

#include "commands/command.hpp"

namespace lockstep::python {

/// `json` has `keys` and `options`, and perhaps `files` or a `base`: a scenario, or the path of
/// one.
Request read_request(const commands::Command& command, std::string_view json,
                     const Progress& progress = {});

}  // namespace lockstep::python
