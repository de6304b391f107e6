#pragma once

#include <string>
#include <vector>

namespace lockstep::cli {

/// The whole program, from the arguments after its name to its exit status.
int run_program(const std::vector<std::string>& words);

}  // namespace lockstep::cli
