// Starts a job's ranks once, and watches them until nothing more can happen.
#pragma once

#include <functional>
#include <span>

#include "sim/referee/launch/fork_servers.hpp"
#include "sim/referee/record/attempt_record.hpp"
#include "sim/referee/record/script_pass.hpp"

namespace lockstep::referee {

struct Attempt {
  Start start;
  AttemptRecord record;
  /// Without their rows, which may be many. `with_rows` reads those for one pass at a time.
  std::vector<ScriptPass> passes;
  Cutoff cutoff = Cutoff::none;  ///< If there was one, the ranks have written their stacks.
  bool was_too_long = false;     ///< It was halted, since it would not have ended in time.
};

struct Watching {
  /// Ends the attempt early.
  std::function<bool(const AttemptRecord&)> is_enough;
  /// A job that is still training then is halted.
  std::optional<Clock::duration> patience;
  /// Halted ranks read their training passes to the end.
  bool drains = false;
};

/// There is a launch for each rank, or one for all. No rank is left running.
Attempt run_attempt(const Session& session, const ForkServers& servers,
                    std::span<const Launch> launches, const Start& start, const RunLimits& limits,
                    const Watching& watching);

}  // namespace lockstep::referee
