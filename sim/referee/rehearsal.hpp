// `lockstep run`: runs a script on all its ranks, as often as its verdict needs.
#pragma once

#include <atomic>

#include "sim/base/progress.hpp"
#include "sim/referee/script_job.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

/// `progress` gets the optimizer steps so far. Throws an InputError if the script cannot be started.
/// However it ends, no process and no temporary file is left.
ScriptResult rehearse(const ScriptJob& job, const Progress& progress = {},
                      const std::atomic<bool>* interrupted = nullptr);

}  // namespace lockstep::referee
