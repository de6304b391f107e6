#pragma once

#include <string>
#include <vector>

#include "sim/base/executor.hpp"

namespace lockstep::cli {

/// `words` holds the arguments after the program's name. The result is the exit status.
int run_program(const std::vector<std::string>& words, const Executor& executor = local_executor());

}  // namespace lockstep::cli
