// A corpus is a folder of gate files. It keeps scenarios, not choices, so it outlasts any change to
// the generators.
#pragma once

#include "fuzz/campaign.hpp"

namespace lockstep::fuzz {

/// Makes the folder if there is none. A file that cannot be read is an InputError.
std::vector<Scenario> read_corpus(const std::string& folder);

/// Writes a gate file that expects the errors that lockstep finds in the case, and returns its
/// path.
std::string save_to_corpus(const std::string& folder, const Failure& failure, const Policy& policy);

}  // namespace lockstep::fuzz
