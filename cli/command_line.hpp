#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/command.hpp"

namespace lockstep::cli {

struct Arguments {
  commands::Request request;
  std::string out;
};

/// If the arguments ask for help, this function prints it and returns nullopt.
std::optional<Arguments> parse_command_line(const commands::Command& command,
                                            std::vector<std::string> words);

}  // namespace lockstep::cli
