// Follows the waits to their end, and names a rank only where the evidence leaves no other choice.
#pragma once

#include "sim/explain/explanation.hpp"

namespace lockstep::explain {

ExplainedAttempt conclude(Evidence evidence);

}  // namespace lockstep::explain
