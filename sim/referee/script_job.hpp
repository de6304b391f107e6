// A training script, and how the user wants it rehearsed.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/model/findings/judgement.hpp"
#include "sim/referee/launch/input_files.hpp"

namespace lockstep::referee {

/// Each rank is a process of this machine.
inline constexpr Count kMostScriptRanks = 1024;

struct ScriptRestart {
  Count after_steps = 0;  ///< Optimizer steps since the latest start.
  std::optional<Count> world_size;
  std::vector<std::string> args;  ///< Added to the script's own.
};

struct ScriptJob {
  std::string python = "python3";
  std::string script;  ///< A path, or else the name of a module.
  bool is_module = false;
  std::vector<std::string> args;
  std::string folder;  ///< Where the script starts, if not in the working directory.
  Count world_size = 2;
  Count nodes = 1;
  std::vector<ScriptRestart> restarts;
  /// If the job ends before a restart is due, the verdict is unknown.
  bool needs_restarts = true;
  std::optional<Count> max_steps;
  double timeout_s = 300;
  Count seed = 0;

  bool sandbox = true;
  bool network = false;
  std::vector<std::string> scratch;
  std::string logs;  ///< A folder for each rank's output, or empty.

  std::optional<Count> max_unread;
  std::optional<Count> max_repeated;
  Policy policy;
  bool wants_scenario = false;
  std::shared_ptr<InputFiles> inputs;  ///< If this is set, it learns which files the script reads.

  /// The script, or -m and the module, and then the arguments.
  std::vector<std::string> command() const;
  /// Without a sandbox, a second run would meet what the first wrote, unless that is in `{out}`.
  bool may_run_again() const;
};

/// In a script's arguments, this stands for a fresh folder.
inline constexpr std::string_view kOutFolder = "{out}";

/// Reads `--restarts`. Throws an InputError that names the entry at fault.
std::vector<ScriptRestart> parse_restarts(std::string_view json);

std::string restarts_json(const std::vector<ScriptRestart>& restarts);

/// Throws an InputError for a job that cannot be started.
void validate(const ScriptJob& job);

}  // namespace lockstep::referee
