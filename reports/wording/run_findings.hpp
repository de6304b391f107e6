#pragma once

#include <string>

#include "sim/engine/tracer.hpp"

namespace lockstep {

/// "the gradient all-reduce".
std::string activity_words(Activity activity);

}  // namespace lockstep
