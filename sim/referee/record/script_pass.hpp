// Lines up the ranks' logs into passes of the whole job.
#pragma once

#include <filesystem>
#include <vector>

#include "sim/model/scenario/types.hpp"
#include "sim/referee/record/pass_log.hpp"

namespace lockstep::referee {

struct ScriptPass {
  Mode mode = Mode::train;
  Count epoch = 1;
  std::vector<PassLog> ranks;  ///< Those that took part, in order.

  const LoaderSettings& loader() const { return ranks.front().loader; }
  /// The batches that each rank of the job used.
  std::vector<Count> steps(Count world_size) const;
  /// Whether the rows are few enough to hold in memory.
  bool fits() const;
  /// The batches in an optimizer step.
  Count accumulation() const;
  /// The rows of one full batch on every rank together.
  Count global_batch() const;
  /// Whether the rehearsal stopped a loop that took every batch, and read on to the loaders' ends.
  bool is_drained() const;
  /// A copy in which each log has its rows. If it is drained, all of them count as used. Another
  /// run may have shown that the loader `lags`, which a pass that was cut off cannot.
  ScriptPass with_rows(bool lags = false) const;
};

/// The passes in order, without their rows. A loader that was only peeked at makes no pass.
std::vector<ScriptPass> read_passes(const std::filesystem::path& folder);

}  // namespace lockstep::referee
