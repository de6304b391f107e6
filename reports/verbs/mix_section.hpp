// How many times a mix reads each of its sources.
#pragma once

#include <string>

#include "sim/base/json_writer.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::reports {

/// A table with a line for each source. It is empty unless the job is a mix.
std::string mix_text(const Job& job);

/// The same for a campaign's scenario, which may leave the loader and its shape open.
std::string mix_text(Scenario scenario);

/// Writes the field `mix`, if the job is one.
void write_mix(JsonWriter& json, const Job& job);

}  // namespace lockstep::reports
