#pragma once

#include <string>

#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::reports {

/// The result reads like "the gradient all-reduce".
std::string activity_words(simulate::Activity activity);

}  // namespace lockstep::reports
