// What a job costs, and what it did across restarts.
#pragma once

#include <span>
#include <string>

#include "sim/base/json_writer.hpp"
#include "sim/check/restarts.hpp"
#include "sim/model/findings/measures.hpp"

namespace lockstep::reports {

void write_measures(JsonWriter& json, const Measures& measures);

/// The sentence says that times are the user's own estimates, and names them.
std::string estimates_words(const Scenario& scenario);

/// The section is empty unless the user gave a time or a global batch, or rows are loaded in vain.
std::string measures_text(const Scenario& scenario, const Judgement& judgement);

/// An indented line for each of the first few restarts.
std::string restarts_text(std::span<const check::RestartRecord> restarts);

}  // namespace lockstep::reports
