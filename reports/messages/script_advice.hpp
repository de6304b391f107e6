#pragma once

#include <string>

#include "sim/referee/script_result.hpp"

namespace lockstep::reports {

/// What to change in a script, in the words of its framework. It names only what was seen, and
/// nothing that the job already does.
std::string fix_words(const Finding& finding, const referee::ScriptResult& result);

}  // namespace lockstep::reports
