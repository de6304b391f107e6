// What some ranks of a simulated run did, in bounded space however long it ran.
#pragma once

#include <deque>

#include "sim/simulate/simulate.hpp"

namespace lockstep::simulate {

/// Activities, as coarsely as a picture can tell them apart.
enum class Occupation { nothing, computing, in_collective, waiting_for_data };

Occupation occupation_of(Activity activity);

struct Timeline {
  static constexpr Count kMostLanes = 12;
  static constexpr Count kMostBins = 256;
  static constexpr std::size_t kMostSpans = 16;
  static constexpr std::size_t kMostKills = 64;

  struct Lane {
    Count rank = 0;
    std::vector<Occupation> bins;  ///< The occupation that took most of each bin.
    std::deque<Span> last_spans;
    bool has_earlier_spans = false;
    std::optional<Span> fate;  ///< The wait that never ended, or the crash.
  };

  /// In rank order: the ranks that the result names, and others spread evenly.
  std::vector<Lane> lanes;
  Count ranks = 0;  ///< The job's largest world size.

  Tick bin_ticks = 1;
  Tick last_progress = 0;   ///< After this time, the lanes' ranks only wait for the timeout.
  std::vector<Tick> kills;  ///< The times of the first kMostKills restarts.
};

/// Simulates the result's run again, since only its end shows which ranks matter. Returns nothing
/// if the run did not finish, or if the job and its seed do not repeat it.
std::optional<Timeline> replay_timeline(const Job& job, const SimulationResult& result);

}  // namespace lockstep::simulate
