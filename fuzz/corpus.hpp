// A corpus is a folder of gate files. They hold scenarios, so they survive generator changes.
#pragma once

#include "fuzz/campaign.hpp"

namespace lockstep::fuzz {

/// A missing folder is created. An unreadable file throws an InputError.
std::vector<Scenario> read_corpus(const std::string& folder);

/// The saved gate file expects the errors that lockstep finds in the case. The result is its path.
std::string save_to_corpus(const std::string& folder, const Failure& failure, const Policy& policy);

}  // namespace lockstep::fuzz
