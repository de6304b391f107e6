// The training loop of a job: its trainer and wrapper, with every setting resolved.
#pragma once

#include "sim/base/arithmetic.hpp"
#include "sim/model/loops/trainer.hpp"
#include "sim/model/loops/wrapper.hpp"

namespace lockstep::inline model {

struct Loop {
  Loop() = default;
  explicit Loop(const Scenario& scenario);

  const Trainer* trainer = nullptr;
  const Wrapper* wrapper = nullptr;

  bool trains = true;
  Count grad_accum = 1;
  Count epochs = 1;  ///< kMaxCount if the trainer goes round the data until `max_steps`.
  Count max_steps = kMaxCount;

  bool skips_syncs = false;  ///< Batches between optimizer steps run under no_sync.
  bool flushes = false;      ///< The plain loop takes an optimizer step on an epoch's last batch.
  bool stops_at_length = false;
  bool tolerates_drift =
      false;  ///< Nothing depends on the epoch, so ranks may be in different ones.
  bool joins = false;
  bool syncs_buffers = false;
  bool finds_unused = false;
  bool reshards = true;
  RowUse coverage = RowUse::once;

  // What the loop itself calls, beside the wrapper.
  Calls each_batch;
  Calls each_epoch;
  Calls after_batches;  ///< At an epoch's end too, but only on a rank that had a batch.
  Calls at_end;

  KeySet ignored;  ///< The keys that were given and have no effect.

  bool meets_after_epochs() const { return !(each_epoch | after_batches).empty(); }
  bool goes_round() const { return epochs == kMaxCount; }

  /// Adds the scenario's `eval_collective`, or else `usual`, to each batch outside training.
  void evaluate_with(std::optional<EvalCollective> given, EvalCollective usual);

  /// Gives the collectives of a rank's next batch, and advances its state.
  Calls next_batch(WrapperState& state, bool ends_step) const;

  /// Whether every batch has a collective, so that ranks must have equal batch counts.
  bool meets_on_every_batch() const;

  EpochEnding end_epoch(Count batches, std::optional<Count> length) const;

  /// Counts those of an epoch, without its first `skipped` batches.
  Count optimizer_steps(Count batches, std::optional<Count> length, Count skipped = 0) const;

  /// The epochs that a rank runs unless `max_steps` stops it. kMaxCount has no bound.
  Count epochs_for(std::optional<Count> length) const;
  /// Whether a rank with such epochs goes round for ever, since none has an optimizer step.
  bool spins(Count batches, std::optional<Count> length) const;
  /// Whether a rank's first batch has a collective, even if later ones have none.
  bool meets_on_first_batch() const;
  /// Whether ranks pair up batch for batch until `max_steps`, wherever their epochs end.
  bool ignores_epoch_ends() const {
    return tolerates_drift && grad_accum == 1 && each_epoch.empty();
  }
};

}  // namespace lockstep::inline model
