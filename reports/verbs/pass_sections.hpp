// What each rank does in a pass, for every report that has one.
#pragma once

#include "sim/base/json_writer.hpp"
#include "sim/check/pass_summary.hpp"

namespace lockstep::reports {

/// Ranks that are alike share a line. Of many kinds, those with the fewest and most steps are
/// shown.
std::string ranks_table(const check::PassSummary& pass);

/// `steps` and `batches`.
void write_batches(JsonWriter& json, const check::PassSummary& pass);

/// Nothing, if the trainer is told no length.
void write_declared_steps(JsonWriter& json, const check::PassSummary& pass);

}  // namespace lockstep::reports
