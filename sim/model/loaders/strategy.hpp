// A strategy is the model of one loader: it says who reads which rows. docs/adding-a-loader.md
// walks through one.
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

namespace lockstep::inline model {

using LayOut = void (*)(const Pass&, LayoutSink&);

/// Gives bounds that hold for every order of the sources, provided that one order is safe. It gives
/// none if it cannot, and each order is then tried.
using BoundShuffles = std::optional<ShuffleBounds> (*)(const Pass&, Count batch_limit);

/// One form of a loader. Its `keys` and `promises` add to those of its strategy.
struct Variant {
  std::string_view name;
  std::string_view about;
  KeySet keys;
  Promises promises;

  // Everything below is optional.

  /// The variants that advice may offer in its place, with spaces between.
  std::string_view alternatives;

  Count largest_batch = kMaxBatchSize;

  /// Gives one rank's batch size, where `batch_size` means something else.
  Count (*rank_batch)(const Scenario&) = nullptr;

  /// For a variant that draws sources at random: lays out the draw that reads the fewest distinct
  /// rows. Its batches are those of every draw, but its rows are not reported.
  LayOut lay_out_worst_draw = nullptr;

  /// Replaces the strategy's.
  BoundShuffles shuffle_bounds = nullptr;
};

struct Strategy {
  std::string_view name;
  std::string_view library;           ///< With the version that was recorded.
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

  /// Without this, no odds are called exact and no advice is said to last.
  std::optional<Period> (*period)(const Pass&) = nullptr;

  /// Estimates how many runs a pass has, where that is not one for each source.
  Count (*runs)(const Pass&) = nullptr;

  /// How its users make a change, where that differs from a plain DataLoader.
  std::span<const Spelling> spellings;

  Resumes resumes = Resumes::by_batch_count;
  std::optional<CheckpointRule> checkpoint_rule;  ///< Default: the soundest that applies.

  /// Gives the rows of each source, where a file is not a source.
  std::vector<Count> (*group_files)(const std::vector<DataFile>&) = nullptr;

  /// Which of `drop_last` and `pipeline` are on unless the user says otherwise.
  KeySet on_by_default;

  /// Says why the loader's own wrong length harms nobody, which makes `wrong-length` a warning.
  std::string_view length_excuse;
};

/// In the order of strategies.def.
std::span<const Strategy* const> all_strategies();

/// An InputError that suggests the nearest, if there is none of that name.
const Strategy& strategy_named(std::string_view name);

namespace strategies {
#define STRATEGY(name) extern const Strategy name;
#include "sim/model/loaders/strategies.def"
#undef STRATEGY
}  // namespace strategies

}  // namespace lockstep::inline model
