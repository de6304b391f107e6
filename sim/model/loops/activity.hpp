#pragma once

#include "sim/base/enum_set.hpp"
#include "sim/base/names.hpp"

namespace lockstep::inline model {

/// What a rank can be doing. The collectives come first, in the order in which a batch runs them.
enum class Activity {
  session_ids,
  own,        ///< The loop's own collective on every batch.
  heartbeat,  ///< Lightning's broadcast, by which ranks agree on SIGTERM.
  rebuild,
  buffers,
  parameters,
  batch_norm,
  gradients,  ///< From here on, a batch's collectives follow its computation.
  reduce_scatter,
  metrics,
  gather,
  join,
  epoch_metrics,
  barrier,
  epoch_allreduce,
  final_loss,

  batch,
  load,
  compute,
  fetch,
  back_off,
  next_epoch,
  spin,  ///< Going round the data for ever, without an optimizer step.
  exit,
  crash,
  killed
};

constexpr auto names_of(Activity /*any*/) {
  return names("session-broadcast", "own-collective", "sigterm-broadcast", "bucket-rebuild",
               "buffer-sync", "parameter-allgather", "batch-norm-sync", "gradient-allreduce",
               "gradient-reduce-scatter", "eval-collective", "eval-gather", "join", "epoch-metrics",
               "barrier", "epoch-allreduce", "final-loss-gather", "wait-for-batch", "load",
               "compute", "fetch-count", "back-off", "next-epoch", "spin", "exit", "crash",
               "killed");
}

using Calls = EnumSet<Activity>;

/// The collectives of a batch that come before a batch that is too small can raise.
inline constexpr Calls kBeforeCompute{Activity::own,        Activity::heartbeat,
                                      Activity::rebuild,    Activity::buffers,
                                      Activity::parameters, Activity::batch_norm};

/// The collectives that mix values of the ranks' batches, and so should pair equal epochs.
inline constexpr Calls kMixesValues{Activity::own, Activity::gradients, Activity::reduce_scatter,
                                    Activity::metrics, Activity::gather};

}  // namespace lockstep::inline model
