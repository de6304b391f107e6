#pragma once

#include <atomic>
#include "sim/base/executor.hpp"
#include "sim/explore/scripts/script_command.hpp"

namespace lockstep::explore {

/// Each block is one point of the script's grid, and gives a SweepBlockResult.
BlockWorker script_worker(const ScriptCommand& script, Count first_point,
                          const std::atomic<bool>* stop);

}  // namespace lockstep::explore
