#pragma once

#include "reports/messages/assumptions.hpp"

namespace lockstep::reports {

/// The result reads like "round 3" or "the closing barrier".
std::string round_words(Count round, Count world_size);

Assumptions ring_assumptions(const Scenario& scenario);

}  // namespace lockstep::reports
