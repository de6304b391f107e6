// These functions describe a fix, in scenario keys or in the terms of the user's library.
#pragma once

#include "sim/explore/advise/advise.hpp"

namespace lockstep::reports {

/// The result reads like "drop_last true and batch_size 63".
std::string change_words(const Job& before, const explore::Fix& fix);

/// The result has one sentence for each change, which tells the user what to write or do.
std::vector<std::string> library_words(const Job& before, const explore::Fix& fix);

/// The result reads like "--join: Run the loop inside ...". `before` is the unfixed scenario.
std::string hint_words(const Scenario& before, const explore::Fix& hint);

}  // namespace lockstep::reports
