// Adds each path that a script's processes open or look up to the job's `inputs`.
#pragma once

#include <filesystem>
#include <vector>

#include "sim/referee/launch/foreign_files.hpp"
#include "sim/referee/launch/supervisor.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::referee {

class InputWatcher {
 public:
  InputWatcher(const ScriptJob& job, std::filesystem::path session);

  static std::vector<int> calls();
  void see(const PausedCall& call) const;

 private:
  void add(const std::filesystem::path& path, bool is_listed) const;

  std::shared_ptr<InputFiles> inputs_;
  std::filesystem::path session_;
  bool has_sandbox_;
  Paths import_folders_;
};

}  // namespace lockstep::referee
