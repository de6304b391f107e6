// The environment variables of a rehearsal's processes.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "sim/base/arithmetic.hpp"

namespace lockstep::referee {

using Environment = std::map<std::string, std::string>;

/// This process's own, without what describes the machine or the job that it is itself running in.
Environment users_environment();

/// The same, with what every process of a rehearsal needs.
Environment rehearsed(Environment environment, bool has_network);

/// Where the PATH has a program of that name.
std::optional<std::string> find_program(const std::string& name);

}  // namespace lockstep::referee
