// A strategy says who reads which rows, and nothing else. docs/adding-a-loader.md walks through
// one.
#pragma once

#include <lockstep/core/resume.hpp>
#include <span>
#include <string_view>

#include "sim/layout/sink.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/strategies/envelope.hpp"
#include "sim/strategies/promise.hpp"

namespace lockstep {

/// Where a pass begins.
struct PassStart {
  Count epoch = 0;
  const Remainder* remainder = nullptr;  ///< For Resumes::by_keys; null if nothing is consumed.
  Count offset = 0;                      ///< For Resumes::by_offset.
};

/// What a strategy is asked to lay out.
struct Pass {
  const Scenario& scenario;
  std::string_view variant;
  const JobShape& shape;

  /// The first row of each source, and then the total.
  std::span<const Count> starts;
  PassStart from;

  Count ranks = shape.world_size;
  Count workers = shape.num_workers;
  Count batch = shape.batch_size;
  Count total = starts.back();
  Count sources = static_cast<Count>(starts.size()) - 1;

  /// For RankLayout::cut, as a DataLoader takes drop_last: in every mode.
  Count drop_under = shape.drop_last ? batch : 0;

  Run whole_source(Count source) const {
    return Run::range(starts[source], starts[source + 1] - starts[source], source);
  }

  /// The rows of each source that are still to be read.
  std::span<const Count> rows_left() const {
    return from.remainder != nullptr ? from.remainder->rows() : scenario.rows;
  }

  /// Adds an interval of rows_left() to a stream, as the real rows that it stands for.
  void add_left(Stream& stream, const Interval& planned) const {
    const auto add = [&](const Interval& rows) { stream.add(run_of(rows, starts)); };
    if (from.remainder == nullptr) return add(planned);
    from.remainder->translate(planned, add);
  }
};

/// `keys`, `promises` and `order_matters` add to those of its strategy.
struct Variant {
  std::string_view name;
  std::string_view about;
  KeySet keys;
  Promises promises;

  /// It draws sources at random. Its layout is then the worst draw, which reads the fewest distinct
  /// rows: the batches are those of every draw, but the rows are not to be reported.
  bool draws_at_random = false;

  bool order_matters = false;

  /// For advice, which turns to such a variant only from another.
  bool streams = false;

  /// It takes other data than the rest do, so advice never turns to or from it. Nor where
  /// `batch_size` is that of the whole job.
  bool takes_other_data = false;
  bool splits_batch = false;

  bool needs_batch_of_one = false;
};

/// How a pass repeats as its last source grows.
struct Period {
  /// With so many more rows every rank takes whole optimizer steps more, and all else is the same.
  Count rows = 1;

  /// Rows or batches are dealt in turn to so many readers, so that counts depend only on the rows
  /// in the last source and before it. 0 for any other loader.
  Count readers = 0;

  /// The short batches may still come at other places in an optimizer step.
  bool tail_moves = false;
};

/// How users of a library make a change that advice offers. The first that fits is taken.
struct Spelling {
  Key key;

  /// It may hold the new {value}; {stage}, as in Lightning's limit_val_batches; and the changed
  /// job's {batch_size}, {grad_accum}, {min_batch_size}, {least_batch} (what the model and the
  /// threshold need) and {drop_last}, or {DropLast} as Python has it. Words for Key::strategy must
  /// give every setting that the verdict rests on.
  std::string_view words;

  std::string_view value;  ///< Empty for any.
  std::optional<Mode> mode;
};

enum class Resumes { by_step_count, by_keys, by_offset };

struct Strategy {
  std::string_view name;
  std::string_view library;  ///< With the version that was recorded.
  std::string_view call;     ///< The code that it stands for.

  /// The first is the default.
  std::span<const Variant> variants;

  /// The loader keys that it honours. Setting another is an `ignored-setting`.
  KeySet keys;
  Promises promises;

  void (*lay_out)(const Pass&, LayoutSink&);

  /// Throws an InputError for a scenario that the real loader cannot be given.
  void (*validate)(const Pass&) = nullptr;

  /// Where order_matters: bounds for every order of the sources, given that one order is safe; or
  /// none, as when some order may raise. shuffle_shards is then proven only by trying each order.
  std::optional<Envelope> (*envelope)(const Pass&, Count step_limit) = nullptr;

  /// Without one, no odds are called exact and no advice is said to last.
  std::optional<Period> (*period)(const Pass&) = nullptr;

  /// About how many runs it lays out, where that is not one for each source.
  Count (*runs)(const Pass&) = nullptr;

  /// Where its users do not write what those of a plain DataLoader do.
  std::span<const Spelling> spellings;

  Resumes resumes = Resumes::by_step_count;
  std::optional<CheckpointRule> checkpoint_rule;  ///< Where it is not the soundest that applies.

  bool order_matters = false;  ///< Counts can change when the sources are shuffled.
  bool joins_files = false;    ///< All the files of one `data` entry are one source.
  bool drops_last = false;     ///< The default of drop_last.
  bool pipelined = false;      ///< The default of pipeline.
  bool length_unused = false;  ///< Its own wrong length harms no one.
  bool can_stall = false;      ///< Results list the ranks that it leaves waiting.
};

/// In the order of strategies.def.
std::span<const Strategy* const> all_strategies();

/// An InputError that suggests the nearest, if there is none of that name.
const Strategy& strategy_named(std::string_view name);

namespace strategies {
#define STRATEGY(name) extern const Strategy name;
#include "sim/strategies/strategies.def"
#undef STRATEGY
}  // namespace strategies

}  // namespace lockstep
