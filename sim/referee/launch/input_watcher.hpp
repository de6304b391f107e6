// Sees each path that a script's processes open or look up, from any language, through seccomp.
#pragma once

#include <filesystem>
#include <thread>

#include "sim/referee/launch/descriptor.hpp"
#include "sim/referee/launch/foreign_files.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::referee {

/// From now on, this process and its children wait at each such call until an InputWatcher has seen
/// it. Returns the descriptor for that watcher, which is invalid if the system has no such means.
Descriptor pause_at_inputs();

/// Adds the paths to the job's `inputs`, for as long as any of the processes lives.
class InputWatcher {
 public:
  InputWatcher(Descriptor calls, const ScriptJob& job, std::filesystem::path session);

 private:
  void serve();
  void see(const std::filesystem::path& path, bool is_listed);

  Descriptor calls_;
  std::shared_ptr<InputFiles> inputs_;
  std::filesystem::path session_;
  bool has_sandbox_;
  Paths import_folders_;
  std::jthread thread_;
};

}  // namespace lockstep::referee
