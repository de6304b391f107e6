// `lockstep run`: runs a script on all its ranks, as often as its verdict needs.
#pragma once

#include <atomic>

#include "sim/base/progress.hpp"
#include "sim/referee/launch/launcher.hpp"
#include "sim/referee/script_job.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// Keeps a script's libraries imported from one job to the next. However it ends, no process and no
/// temporary file is left. Methods throw an InputError if the script cannot be started.
class Rehearser {
 public:
  explicit Rehearser(const ScriptJob& job);

  /// Whether a job has this one's script and folder. Its interpreter and sandbox must be the same.
  bool can_run(const ScriptJob& job) const {
    return job.script == first_.script && job.folder == first_.folder && job.seed == first_.seed;
  }
  /// `progress` gets the optimizer steps so far.
  ScriptResult run(const ScriptJob& job, const Progress& progress = {},
                   const std::atomic<bool>* interrupted = nullptr);

  /// What the fork servers have said so far.
  struct Servers {
    Count ready = 0;
    bool may_spawn = false;
    bool have_forked = false;
    /// What every result begins as. It has an unknown reason if the probe could not be installed.
    ScriptResult result;
  };

 private:
  ScriptJob first_;
  std::optional<Launcher> launcher_;  ///< It is made again if a script kills a server.
  Servers servers_;
};

}  // namespace lockstep::referee
