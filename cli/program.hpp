#pragma once

#include <string>
#include <vector>

#include "sim/base/executor.hpp"

namespace lockstep::cli {

/// The whole program, from the arguments after its name to its exit status.
int run_program(const std::vector<std::string>& words, const Executor& executor = local_executor());

}  // namespace lockstep::cli
