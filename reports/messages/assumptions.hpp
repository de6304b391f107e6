// A verdict holds only for the loader and the loop that were modelled, so every report names them.
#pragma once

#include <string>
#include <vector>

#include "sim/model/loaders/job.hpp"

namespace lockstep::reports {

/// Text and CSV show what a job costs only if the user has given one of these.
inline constexpr KeySet kCostKeys{Key::global_batch, Key::compute_ms, Key::compute_ms_per_row,
                                  Key::read_ms};

struct Assumption {
  std::string topic;
  std::string words;
};

using Assumptions = std::vector<Assumption>;

Assumptions assumptions(const Job& job);

/// The added "data" assumption says what a user must know about the files that were counted.
Assumptions with_data_notes(Assumptions assumed, const Scenario& scenario);

/// These messages list skipped data files and skipped scenario files, or are empty if none was.
std::string passed_over_words(const std::vector<std::string>& paths);
std::string not_read_words(const std::vector<std::string>& paths);

std::string loop_words(const Scenario& scenario);

/// The message says how `--rows 1,281,167` was read. It is empty if the rows cannot be one number.
std::string grouped_rows_words(const Scenario& scenario);

}  // namespace lockstep::reports
