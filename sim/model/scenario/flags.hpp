// Scenario keys as they are written on a command line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/model/scenario/keys.hpp"

namespace lockstep::inline model {

/// "--world-size" for world_size.
std::string flag_name(const KeyInfo& key);

/// Parses a flag's argument into the Value that a scenario file would hold.
Value flag_value(const KeyInfo& key, std::string_view text);

/// Reads one number of a key's flag. Only counts of rows may be written as 1e6 or 1_000_000.
Value flag_number(const KeyInfo& key, std::string_view text);

void set_flag(Scenario& scenario, const KeyInfo& key, std::string_view text);

/// The arguments that set one key to its value in the scenario.
std::vector<std::string> to_flags(const Scenario& scenario, Key key);

/// The arguments that give the whole scenario.
std::vector<std::string> to_flags(const Scenario& scenario);

}  // namespace lockstep::inline model
