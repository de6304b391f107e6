// Turns a rank's batches into its Trace.
#pragma once

#include <span>

#include "sim/model/loops/loop.hpp"
#include "sim/model/loops/trace.hpp"

namespace lockstep::inline model {

/// Epochs in which a rank has the same batches.
struct RankEpochs {
  Count epochs = 1;
  Count batches = 0;
  std::optional<Count> length;
  std::span<const BatchRun> sizes;
  bool is_remainder = false;  ///< The epoch resumes from a checkpoint, so later ones are longer.
  Count skipped = 0;          ///< The batches that were done before a restart.
};

/// Where a trace begins: at the start of the job, or after a restart.
struct TraceStart {
  Count epoch = 0;
  Count optimizer_steps = 0;  ///< Those that were done before, which count towards `max_steps`.
};

/// Every collective that ranks must agree on. Under Join that leaves out those of each batch.
Calls collectives_of(const Loop& loop);

/// Overwrites `trace` with the calls that are in `kept`, which may include the markers `compute`
/// and `next_epoch`. A trace ends in `exit`, or in `spin` if the rank never finishes.
void trace_rank(const Loop& loop, std::span<const RankEpochs> epochs, Calls kept, Trace& trace,
                TraceStart start = {});

}  // namespace lockstep::inline model
