// A strategy models one loader: it says who reads which rows. See docs/development/extending.md.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/model/layout/sink.hpp"
#include "sim/model/loaders/parts.hpp"
#include "sim/model/loaders/pass.hpp"
#include "sim/model/loaders/promise.hpp"
#include "sim/model/loaders/shuffle_bounds.hpp"
#include "sim/model/loops/loop.hpp"

namespace lockstep::inline model {

using LayOut = void (*)(const Pass&, LayoutSink&);

/// Returns bounds that hold for every order of the sources, provided that one order is safe. If it
/// returns none, the checker tries orders one by one.
using BoundShuffles = std::optional<ShuffleBounds> (*)(const Pass&, Count batch_limit);

/// One form of a loader. Its `keys` and `promises` add to those of its strategy.
struct Variant {
  std::string_view name;
  std::string_view about;
  KeySet keys;
  Promises promises;

  // Everything below is optional.

  /// The variants that advice may suggest instead of this one, separated by spaces.
  std::string_view alternatives;

  /// What the verdict takes for granted about this variant, for the report.
  std::string_view assumes;

  /// Says whether the variant shuffles its sources even if `shuffle_shards` is not given.
  bool (*shuffles)(const Loop&) = nullptr;

  KeySet before_split;  ///< The keys of a filter that acts before ranks get their rows.
  KeySet needs_length;  ///< Keys that have an effect only with `declared_steps`.

  Count shard_groups = 1;  ///< Advice reshards to a multiple of this many shards for each reader.
  Count largest_batch = kMaxBatchSize;

  /// Returns one rank's batch size, for a variant whose `batch_size` is that of the whole job.
  Count (*rank_batch)(const Scenario&) = nullptr;

  /// For a variant that draws sources at random: lays out the draw that reads the fewest distinct
  /// rows. Its batches are those of every draw, but its rows are not reported.
  LayOut lay_out_worst_draw = nullptr;

  /// Overrides Strategy::shuffle_bounds.
  BoundShuffles shuffle_bounds = nullptr;
};

struct Strategy {
  std::string_view name;
  std::string_view library;           ///< The library and the version that was recorded.
  std::string_view call;              ///< The code that a user would recognise.
  std::span<const Variant> variants;  ///< The first is the default.
  KeySet keys;  ///< The loader keys that it honours. Setting another is an `ignored-setting`.
  Promises promises;
  LayOut lay_out;

  // Everything below is optional.

  /// Throws an InputError for a scenario that the real loader cannot be given.
  void (*validate)(const Pass&) = nullptr;

  /// A loader whose counts can change when its sources are shuffled must have this.
  BoundShuffles shuffle_bounds = nullptr;

  /// Without a period, lockstep calls no odds exact and no fix valid for other row counts.
  std::optional<Period> (*period)(const Pass&) = nullptr;

  /// Estimates the Runs in the layout of a pass. The default is one for each source.
  Count (*runs)(const Pass&) = nullptr;

  /// How this library's users apply each fix, where that differs from a plain DataLoader.
  std::span<const Spelling> spellings;

  /// What else its users must do if they take another loader.
  std::string_view when_replaced;
  /// Its batch sizes are ExactPlanner's, so none has fewer rows than the model needs.
  bool plans_exactly = false;
  /// It takes its batch size and workers itself, even under a trainer that has such settings.
  bool ignores_trainer_settings = false;
  Resumes resumes = Resumes::by_batch_count;
  std::optional<CheckpointRule> checkpoint_rule;  ///< Default: the soundest that applies.

  /// What makes one source of the data files, unless the user says otherwise.
  SourcePer source_per = SourcePer::file;

  /// Which of `drop_last` and `pipeline` are on unless the user says otherwise.
  KeySet on_by_default;

  /// Says why the loader's own wrong length harms nobody, which makes `wrong-length` a warning.
  std::string_view length_excuse;

  /// The loader-error of a job that has not reached `max_steps` after its last epoch.
  std::string_view when_data_ends;

  std::string_view variant_when_shuffled;  ///< The default variant under `shuffle_shards`.
  std::string_view assumes;                ///< What the verdict takes for granted, for the report.
  KeySet never_advised;                    ///< Settings that the library has nothing like.
};

/// Lists the strategies in the order of strategies.def.
std::span<const Strategy* const> all_strategies();

/// Throws an InputError that suggests the nearest name if there is no such strategy.
const Strategy& strategy_named(std::string_view name);

namespace strategies {
#define STRATEGY(name) extern const Strategy name;
#include "sim/model/loaders/strategies.def"
#undef STRATEGY
}  // namespace strategies

}  // namespace lockstep::inline model
