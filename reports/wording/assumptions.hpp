// A verdict holds only for the loader and the loop that were modelled, so every report names them.
#pragma once

#include <string>
#include <vector>

#include "sim/strategies/job.hpp"

namespace lockstep {

struct Assumption {
  std::string topic;
  std::string words;
};

using Assumptions = std::vector<Assumption>;

Assumptions assumptions(const Job& job);

std::string loop_words(const Scenario& scenario);

}  // namespace lockstep
