#pragma once

#include <string>

#include "sim/base/progress.hpp"

namespace lockstep::cli {

/// Keeps one line on standard error up to date, once the work has lasted long enough to need it,
/// and clears it when the last copy is gone. It is empty unless standard error is a terminal.
Progress progress_line(std::string noun);

}  // namespace lockstep::cli
