// Checks a scenario under every strategy, for when the user names none.
#pragma once

#include "sim/check/checker.hpp"

namespace lockstep::check {

struct Survey {
  struct Entry {
    const Strategy* strategy = nullptr;
    Judgement judgement;
    std::string refusal;  ///< Why the strategy cannot take this scenario, if it cannot.
  };

  Scenario scenario;
  std::vector<Entry> entries;
  Judgement judgement{{}, {UnknownReason::no_strategy}};
};

/// Throws an InputError if no strategy can take the scenario.
Survey survey_strategies(const Scenario& scenario, const Policy& policy);

}  // namespace lockstep::check
