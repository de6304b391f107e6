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
    std::vector<Occupation> bins;  ///< What took most of each bin.
    std::deque<Span> last_spans;
    bool has_earlier_spans = false;
    std::optional<Span> fate;  ///< The wait that never ended, or the crash.
  };

  /// The ranks that the result names, and others spread evenly; in order.
  std::vector<Lane> lanes;
  Count ranks = 0;  ///< In the job at its largest.

  Tick bin_ticks = 1;
  Tick last_progress = 0;   ///< After it, the lanes' ranks only wait for the time-out.
  std::vector<Tick> kills;  ///< When each of the first restarts came.
};

/// Plays the result's run again, since only its end tells which ranks matter. Gives nothing for a
/// run that was not played to its end, or that the job and its seed do not repeat.
std::optional<Timeline> replay_timeline(const Job& job, const SimulationResult& result);

}  // namespace lockstep::simulate
