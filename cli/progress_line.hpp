#pragma once

#include <string>

#include "sim/base/progress.hpp"

namespace lockstep::cli {

/// The returned callback keeps a progress line on standard error up to date, and clears the line
/// when its last copy is destroyed. The callback is empty unless standard error is a terminal.
Progress progress_line(std::string noun);

}  // namespace lockstep::cli
