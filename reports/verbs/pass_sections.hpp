// What each rank does in a pass, for every report that has one.
#pragma once

#include "sim/check/pass_summary.hpp"
#include "sim/support/json_writer.hpp"

namespace lockstep {

/// Ranks that are alike share a line. Of many kinds, those with the fewest and most steps are
/// shown.
std::string ranks_table(const PassSummary& pass);

/// `steps` and `batches`.
void write_batches(JsonWriter& json, const PassSummary& pass);

/// Nothing, if the trainer is told no length.
void write_declared_steps(JsonWriter& json, const PassSummary& pass);

}  // namespace lockstep
