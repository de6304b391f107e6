#pragma once

#include <string>
#include <string_view>

#include "sim/referee/script_result.hpp"

namespace lockstep::reports {

/// What to change in a script, in the words of its framework.
std::string fix_words(const Finding& finding, referee::Framework framework);

/// What a run could not tell.
std::string_view gap_words(referee::Gap gap);

}  // namespace lockstep::reports
