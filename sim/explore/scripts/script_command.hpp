// A script's command line, with blanks that each point of a sweep or a campaign fills in.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/explore/sweep/grid.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::explore {

/// Gives the job a command such as `train.py --rows 8` or `torchrun train.py`. It is split into
/// words as a shell would, and nothing in it is expanded.
void set_command(referee::ScriptJob& job, std::string_view command);

class ScriptCommand {
 public:
  /// `job` has the command, whose `{name}` is filled from the axis or the flag of that name. Throws
  /// an InputError for a blank that nothing fills, and for an axis or a flag that has no use.
  ScriptCommand(referee::ScriptJob job, const Scenario& flags,
                const std::vector<std::string>& vary);

  const Grid& grid() const { return grid_; }
  /// The settings that all points share.
  const referee::ScriptJob& base() const { return job_; }
  /// Throws an InputError if the point's values make no valid job.
  referee::ScriptJob job(const Place& place) const;

 private:
  /// That of an axis or a flag, or empty if there is neither.
  std::string value_at(const Place& place, std::string_view name) const;

  referee::ScriptJob job_;
  Grid grid_;
  std::vector<std::pair<std::string, std::string>> flags_;
  std::vector<std::string> blanks_;
};

/// Threads that each keep fork servers need much memory, so by default there are only a few.
Count script_threads(Count asked);

}  // namespace lockstep::explore
