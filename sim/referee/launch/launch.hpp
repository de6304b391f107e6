// A job as its launcher would start it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/referee/launch/environment.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::referee {

/// Whose variables the ranks get. A task has been given its own, as by srun.
enum class LaunchStyle { torchrun, deepspeed, task, own };
constexpr auto names_of(LaunchStyle /*any*/) {
  return names("torchrun", "deepspeed", "task", "own");
}

struct Launch {
  LaunchStyle style = LaunchStyle::torchrun;
  std::string python;
  std::string script;
  bool is_module = false;
  std::vector<std::string> args;
  std::string folder;
  Environment environment;
  std::optional<Shape> asked;
  Count gpus = 0;  ///< On a node, if that is known.
  Count rank = 0;  ///< Of a task.
};

}  // namespace lockstep::referee
