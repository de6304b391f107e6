#pragma once

#include <string>

#include "sim/model/loops/matcher.hpp"
#include "sim/model/scenario/scenario.hpp"
#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::reports {

/// The result reads like "the gradient all-reduce".
std::string activity_words(Activity activity);

/// The result is one sentence, which says what each of the two ranks does.
std::string parting_words(const Parting& parting, const Scenario& scenario);

}  // namespace lockstep::reports
