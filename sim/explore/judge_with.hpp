#pragma once

#include <optional>

#include "sim/model/findings/judgement.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::explore {

/// Judges a scenario as the command `runner` does. `seeds` applies only to `simulate`.
Judgement judge_with(Runner runner, const Scenario& scenario, const Policy& policy,
                     std::optional<Count> seeds = {});

}  // namespace lockstep::explore
