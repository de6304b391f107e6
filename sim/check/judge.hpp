// From the summary of a pass to its findings. docs/findings.md states each rule.
#pragma once

#include "sim/check/pass_summary.hpp"
#include "sim/model/findings/judgement.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// A batch after an epoch's last optimizer step syncs no gradient under `no_sync`, but its forward
/// pass may run a collective that a rank without such a batch runs later, or never.
struct EpochPlace {
  /// DDP's one bucket rebuild is still to come, and it matters on which side of the epoch's end.
  bool rebuild_exposed = true;

  /// It matters on which side of the epoch's end a buffer sync falls.
  bool buffers_exposed = true;

  /// The pass began from a checkpoint that had consumed rows.
  bool resumed = false;
};

/// Where epochs `first` to `last`, all alike, stand in the job. `last` is the job's final epoch if
/// `job_ends`; `stopped` says that max_steps ends the job within it.
EpochPlace place_of(const Job& job, Count first, Count last, bool job_ends, bool stopped);

/// For a loader that raises.
Finding loader_finding(const LoaderFacts& loader);

/// Findings about batches and collectives.
void judge_batches(const Job& job, const PassSummary& pass, const EpochPlace& place,
                   Judgement& judgement);

/// Findings about rows that are unread or repeated. The budgets are those of `shape`.
void judge_rows(const Job& job, const JobShape& shape, const PassSummary& pass,
                Judgement& judgement);

/// Findings and doubts that need no pass: ignored settings, and shuffled sources. The
/// latter doubt is for judge_orders to settle.
void judge_settings(const Job& job, Judgement& judgement);

}  // namespace lockstep::check
