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

/// Adds what a reader must know about the files that were counted.
Assumptions with_data_notes(Assumptions assumed, const Scenario& scenario);

/// "passed over as no data: a and b", and "not read, as no scenario file: a". Empty for no paths.
std::string passed_over_words(const std::vector<std::string>& paths);
std::string not_read_words(const std::vector<std::string>& paths);

std::string loop_words(const Scenario& scenario);

}  // namespace lockstep
