// A verdict holds only for the loader and the loop that were modelled, so every report names them.
#pragma once

#include <string>
#include <vector>

#include "sim/model/loaders/job.hpp"

namespace lockstep::reports {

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

/// Says how `--rows 1,281,167` was read. Empty for rows that could not be one number.
std::string grouped_rows_words(const Scenario& scenario);

}  // namespace lockstep::reports
