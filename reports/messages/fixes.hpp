// A change as each library spells it.
#pragma once

#include "sim/explore/advise/advise.hpp"

namespace lockstep::reports {

/// "drop_last true and batch_size 63", in the scenario's keys.
std::string change_words(const Job& before, const explore::Fix& fix);

/// What to write or do, a sentence for each change.
std::vector<std::string> library_words(const Job& before, const explore::Fix& fix);

/// "--join: Run the loop inside ...", for a hint about the scenario `before`.
std::string hint_words(const Scenario& before, const explore::Fix& hint);

}  // namespace lockstep::reports
