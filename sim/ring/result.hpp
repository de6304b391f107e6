// A ring all-reduce's result. Calls, passes and rounds count from 1; ranks and elements from 0.
#pragma once

#include <cstdint>
#include <lockstep/core/ring.hpp>

#include "sim/model/findings/judgement.hpp"

namespace lockstep::ring {

/// What one transfer carries. `nothing` is for a ring that was not simulated.
enum class RingMoves { nothing, tiles, chunks };
constexpr auto names_of(RingMoves /*any*/) { return names("nothing", "tiles", "chunks"); }

/// The closing barrier counts as the round after the last.
constexpr Count closing_round(Count world_size) { return 2 * (world_size - 1) + 1; }

/// A rank that waits for ever.
struct RingWait {
  Count rank = 0;
  Count peer = 0;  ///< In the closing barrier, the lowest rank whose signal is missing.
  Count call = 0;
  Count pass = 0;
  Count round = 0;
  bool peer_returned = false;
};

/// Credits from `peer` that `rank` still holds.
struct RingSignal {
  Count rank = 0;
  Count peer = 0;
  Count round = 0;
  Count credits = 0;
};

/// One order of events, simulated until no rank could move.
struct RingRun {
  Count transfers = 0;
  std::uint64_t hash = 0;  ///< A hash of the sequence of events.
  std::vector<RingWait> waits;
  Count signals_set = 0;
  std::vector<RingSignal> signals;  ///< The first kMaxListedSignals of the signals left set.
};

inline constexpr Count kMaxListedSignals = 1024;

struct RingResult {
  Judgement judgement;
  Outcome outcome = Outcome::completed;

  /// Rank 0's chunks in buffer order. If there are very many passes, only the first are listed.
  std::vector<RingChunk> chunks;
  Count passes = 1;  ///< Rank 0's pass count.

  RingMoves moved = RingMoves::nothing;
  Count orders = 0;  ///< The number of event orders simulated.

  /// Repeats skipped to fit the budget: the last calls, and the first passes of each call.
  Count calls_skipped = 0;
  Count passes_skipped = 0;

  /// The first order that failed, or else the last one simulated.
  RingRun run;

  /// Whether every buffer is known to still hold its rank's own input.
  bool buffers_untouched() const { return outcome != Outcome::unknown && run.transfers == 0; }
};

}  // namespace lockstep::ring
