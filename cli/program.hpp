#pragma once

#include <string>
#include <vector>

#include "sim/parallel/crew.hpp"

namespace lockstep::cli {

/// The whole program, from the arguments after its name to its exit status.
int run_program(const std::vector<std::string>& words, const Crew& crew = own_threads());

}  // namespace lockstep::cli
