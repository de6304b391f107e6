// Words that a ring's findings and its report share.
#pragma once

#include "reports/messages/assumptions.hpp"

namespace lockstep::reports {

/// "round 3", or "the closing barrier".
std::string round_words(Count round, Count world_size);

/// What a verdict on a ring takes for granted.
Assumptions ring_assumptions(const Scenario& scenario);

}  // namespace lockstep::reports
