// These functions describe a fix, in scenario keys or in the terms of the user's library.
#pragma once

#include <span>
#include "sim/explore/advise/advise.hpp"
#include "sim/model/scenario/spelling.hpp"

namespace lockstep::reports {

/// The instructions for keys that neither the trainer nor the strategy has its own for.
std::span<const Spelling> usual_spellings();

/// The result reads like "drop_last true and batch_size 63".
std::string change_words(const Job& before, const explore::Fix& fix);

/// The result has one sentence for each change, which tells the user what to write or do.
std::vector<std::string> library_words(const Job& before, const explore::Fix& fix);

/// The result reads like "--join: Run the loop inside ...". `before` is the unfixed scenario.
std::string hint_words(const Scenario& before, const explore::Fix& hint);

}  // namespace lockstep::reports
