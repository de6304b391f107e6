// A trainer says when an epoch ends, which batches sync, and what collectives it adds.
#pragma once

#include <span>

#include "sim/model/loops/activity.hpp"
#include "sim/model/scenario/spelling.hpp"

namespace lockstep::inline model {

struct Loop;

/// How a rank's epoch ends. The first two fields matter only if it ends between optimizer steps.
struct EpochEnding {
  bool syncs = false;  ///< The last batch syncs its gradients.
  bool steps = false;  ///< An optimizer step follows it.
  Calls calls;         ///< What the trainer calls after the last batch.
  bool ends_job = false;
};

struct Trainer {
  std::string_view library;  ///< With the version that was recorded.

  /// Changes the plain loop's settings to those of the library.
  void (*settle)(const Scenario&, Loop&);

  /// `length` is len(loader), if it has one.
  EpochEnding (*end_epoch)(const Loop&, Count batches, std::optional<Count> length);

  // Everything below is optional.

  /// Gives the epochs that a rank runs on its way to `max_steps`, if the trainer bounds them.
  Count (*epochs_for_max_steps)(const Loop&, Count length) = nullptr;

  /// The strategies that advice may offer, with spaces between.
  std::string_view loaders;

  /// Settings that advice must not offer, since the library has none like them.
  KeySet never_advised;

  std::span<const Spelling> spellings;
};

const Trainer& trainer_of(TrainerId id);

namespace trainers {
#define TRAINER(id, name, definition) extern const Trainer definition;
#include "sim/model/scenario/trainers.def"
#undef TRAINER
}  // namespace trainers

}  // namespace lockstep::inline model
