// A change as each library spells it.
#pragma once

#include "sim/advise/advise.hpp"

namespace lockstep {

/// "drop_last true and batch_size 63", in the scenario's keys.
std::string change_words(const Job& before, const Remedy& remedy);

/// What to write or do, a sentence for each change.
std::vector<std::string> library_words(const Job& before, const Remedy& remedy);

/// "--join: Run the loop inside ...", for a hint about the scenario `before`.
std::string hint_words(const Scenario& before, const Remedy& hint);

}  // namespace lockstep
