#pragma once

#include "cli/verb.hpp"

namespace lockstep::cli {

/// Parses the words after the verb. It gives nothing if they asked for help, which it has printed.
std::optional<Arguments> parse_command_line(const Verb& verb, std::vector<std::string> words);

/// The verb's own options and the common ones.
std::vector<Option> all_options(const Verb& verb);

}  // namespace lockstep::cli
