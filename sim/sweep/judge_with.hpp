#pragma once

#include <optional>

#include "sim/scenario/scenario.hpp"
#include "sim/verdict/judgement.hpp"

namespace lockstep {

/// What a verb makes of a scenario. `seeds` is for `simulate`.
Judgement judge_with(Runner runner, const Scenario& scenario, const Policy& policy,
                     std::optional<Count> seeds = {});

}  // namespace lockstep
