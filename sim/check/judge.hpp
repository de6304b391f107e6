// Turns the summary of a pass into findings. docs/findings.md states each rule.
#pragma once

#include "sim/check/pass_summary.hpp"
#include "sim/model/findings/judgement.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// A batch after an epoch's last optimizer step syncs no gradient under `no_sync`, but its forward
/// pass may run a collective that a rank without such a batch runs later, or never.
struct EpochPlace {
  /// DDP's one bucket rebuild is still to come, and ranks can disagree on it at the epoch's end.
  bool rebuild_exposed = true;

  /// Ranks can disagree on a buffer broadcast at the epoch's end.
  bool buffers_exposed = true;

  /// The pass began from a checkpoint that had consumed rows.
  bool resumed = false;
};

/// Describes the identical epochs `first` to `last`. `job_ends` says that `last` is the final
/// epoch, and `stopped` that max_steps ends the job within them.
EpochPlace place_of(const Job& job, Count first, Count last, bool job_ends, bool stopped);

/// Returns the finding for a loader that raises.
Finding loader_finding(const LoaderFacts& loader);

/// Adds the findings about batches and collectives.
void judge_batches(const Job& job, const PassSummary& pass, const EpochPlace& place,
                   Judgement& judgement);

/// Adds the findings about unread and repeated rows, with the budgets of `shape`.
void judge_rows(const Job& job, const JobShape& shape, const PassSummary& pass,
                Judgement& judgement);

/// Reports ignored settings and rows that a checkpoint skips. For shuffled shards it adds an
/// unknown reason, which judge_orders may then remove.
void judge_settings(const Job& job, Judgement& judgement);

}  // namespace lockstep::check
