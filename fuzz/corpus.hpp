// A corpus is a folder of gate files. They hold scenarios, so they survive generator changes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fuzz/campaign.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/explore/sweep/grid.hpp"

namespace lockstep::fuzz {

/// A missing folder is created. An unreadable file throws an InputError.
std::vector<Scenario> read_corpus(const std::string& folder);
/// The same, for the saved failures of scripts that lie on this grid.
std::vector<explore::Place> read_corpus_places(const std::string& folder,
                                               const explore::Grid& grid);

/// The gate file runs the goal's subject again. Without one, it expects the errors that lockstep
/// finds in the case. The result is its path.
std::string save_to_corpus(const std::string& folder, const Failure& failure, const FuzzGoal& goal);

/// Saves a gate file whose name is `id` and a hash of `identity`, unless the folder has it already.
std::string save_gate_file(const std::string& folder, std::string_view id,
                           std::string_view identity, std::string_view about,
                           const std::function<void(JsonWriter&)>& write_fields);
void write_policy(JsonWriter& json, const Policy& policy);
/// The path from a corpus to the working directory.
std::string way_back_from(const std::string& folder);

}  // namespace lockstep::fuzz
