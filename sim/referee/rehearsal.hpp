// `lockstep run`: runs a job on all its ranks, as often as its verdict needs.
#pragma once

#include <atomic>
#include <memory>

#include "sim/base/progress.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// Keeps a script's libraries imported from one job to the next, where they can share a sandbox.
/// However it ends, no process and no temporary file is left.
class Rehearser {
 public:
  Rehearser();
  Rehearser(const Rehearser&) = delete;
  Rehearser& operator=(const Rehearser&) = delete;
  ~Rehearser();

  /// `progress` gets the optimizer steps so far. Throws an InputError if the job cannot be started.
  ScriptResult run(const ScriptJob& job, const Progress& progress = {},
                   const std::atomic<bool>* interrupted = nullptr);

  /// While this is on, a Rehearser that ends leaves its imports for the next.
  static void keep_imports(bool is_on);

  struct Processes;

 private:
  std::unique_ptr<Processes> processes_;
};

}  // namespace lockstep::referee
