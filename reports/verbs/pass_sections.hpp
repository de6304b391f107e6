// These report sections show each rank's batches in a pass.
#pragma once

#include "sim/base/json_writer.hpp"
#include "sim/check/pass_summary.hpp"

namespace lockstep::reports {

/// Ranks with equal batches share a line. A long table keeps only the fewest and the most batches.
std::string ranks_table(const check::PassSummary& pass);

/// This function writes the JSON fields `steps` and `batches`.
void write_batches(JsonWriter& json, const check::PassSummary& pass);

/// The field is omitted if the loader declares no length.
void write_declared_steps(JsonWriter& json, const check::PassSummary& pass);

}  // namespace lockstep::reports
