#include "sim/base/error.hpp"
#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

/// The most batches that the trainer asks of a rank in one pass, if anything stops it.
std::optional<Count> batches_wanted(const Scenario& scenario) {
  if (const auto& limit = scenario.limit_batches; limit && !limit->share) return limit->batches;
  if (scenario.limit_batches && scenario.declared_steps)
    return std::ranges::max(scenario.declared_steps->values);
  if (scenario.max_steps) return saturating_mul(*scenario.max_steps, scenario.grad_accum);
  return std::nullopt;
}

/// The rows that a worker yields: with no epoch_rows, more than the trainer takes.
Count resampled_rows(const Pass& pass) {
  if (pass.scenario.epoch_rows) return *pass.scenario.epoch_rows;
  if (pass.scenario.depends_on_data()) return kMaxCount / 2 / (pass.ranks * pass.workers);
  return multiply_reads(add_reads(*batches_wanted(pass.scenario) / pass.workers, 1), pass.batch);
}

/// The worst draw is the smallest shard that has a row, every time.
void lay_out_resampled(const Pass& pass, LayoutSink& sink) {
  if (pass.total == 0) return sink.raise("no shard has a row to draw");
  const std::vector<Count>& rows = pass.scenario.rows;
  const auto smallest =
      std::ranges::min_element(rows, {}, [](Count size) { return std::pair(size == 0, size); });
  const Count length = resampled_rows(pass);
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    for (Stream& stream : layout.streams) {
      stream.add(pass.whole_source(smallest - rows.begin()));
      stream.cycled_to = length;
    }
    layout.cut(pass.batch, pass.drop_under);
    sink.end_rank();
  }
}

/// .batched() comes before with_epoch, so a short batch ends every lap, unless it is dropped.
void cut_laps(const Pass& pass, RankLayout& layout) {
  layout.cut(pass.batch, pass.drop_under);
  for (Stream& stream : layout.streams) {
    while (stream.lap > stream.length) {
      const Count dropped = std::min(stream.lap - stream.length, stream.runs.back().count);
      stream.lap -= dropped;
      stream.runs.back().count -= dropped;
      if (stream.runs.back().count == 0) stream.runs.pop_back();
    }
    stream.cut_laps(pass.batch, *pass.scenario.epoch_batches);
  }
  layout.add_up();
}

void lay_out(const Pass& pass, LayoutSink& sink) {
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    assign_sources(pass, layout, rank, pass.sources, pass.ranks);
    for (Stream& stream : layout.streams) {
      if (stream.lap == 0) return sink.raise("a worker has no rows");
      if (pass.variant == "with-epoch") stream.cycled_to = pass.scenario.epoch_rows;
    }
    pass.variant == "batched" ? cut_laps(pass, layout) : layout.cut(pass.batch, pass.drop_under);
    sink.end_rank();
  }
}

/// Every worker yields equally many rows, so the order changes only which are unread or repeated.
/// The worst case is some set of workers holding all the largest shards, or all the smallest.
ShuffleBounds bounds_with_epoch(const Pass& pass, const SourceSums& sums, Count batch_limit) {
  const Count wanted = *pass.scenario.epoch_rows;
  const Count rest = pass.shape.drop_last ? 0 : wanted % pass.batch;
  const Count length = wanted - wanted % pass.batch + rest;
  const Count delivered =
      std::min(length, saturating_mul(ceil_div(batch_limit, pass.workers), pass.batch));
  const Count batches = ceil_div(length, pass.batch) * pass.workers;
  ShuffleBounds bounds{.fewest_batches = batches,
                       .most_batches = batches,
                       .full_batches = length / pass.batch * pass.workers,
                       .smallest_batch = rest > 0 ? rest : pass.batch};

  // The workers' shard counts differ by at most one.
  const Count readers = pass.ranks * pass.workers;
  const Count shard_count = pass.sources / readers;
  const Count larger = pass.sources % readers;
  for (Count some = 1; some <= readers; ++some) {
    const Count most = sums.most(some * shard_count + std::min(some, larger));
    const Count least =
        sums.least(some * shard_count + std::max<Count>(some - (readers - larger), 0));
    bounds.most_unread = std::max(bounds.most_unread, most - some * length);
    bounds.most_repeated = std::max(bounds.most_repeated, some * delivered - least);
  }
  return bounds;
}

std::optional<ShuffleBounds> shuffle_bounds(const Pass& pass, Count batch_limit) {
  if (pass.variant == "resampled") return ShuffleBounds{.same_in_every_order = true};
  if (pass.variant == "batched") return std::nullopt;
  const SourceSums sums(pass.scenario.rows);
  if (sums.least(pass.sources / (pass.ranks * pass.workers)) == 0) return std::nullopt;
  if (pass.variant == "with-epoch" && !pass.scenario.endless)
    return bounds_with_epoch(pass, sums, batch_limit);
  return bounds_of_round_robin(
      pass, [&](Count rank) { return round_robin_share(pass.sources, rank, pass.ranks); });
}

void validate(const Pass& pass) {
  if (pass.variant == "batched" && !pass.scenario.epoch_batches)
    bad_input("variant batched needs epoch_batches: the batches that each worker yields");
  if (pass.scenario.epoch_rows) return;
  if (pass.variant == "with-epoch")
    bad_input("variant with-epoch needs epoch_rows: the rows that each worker yields");
  if (pass.variant == "resampled" && !batches_wanted(pass.scenario)) {
    bad_input(
        "variant resampled never ends by itself: give epoch_rows (the rows that each worker "
        "yields), limit_batches or max_steps");
  }
}

std::optional<Period> period(const Pass& pass) {
  return pass.variant == "split" ? period_if_alone(pass) : std::nullopt;
}

constexpr std::array kVariants{

    Variant{.name = "split",
            .about = "each worker reads its own shards once",
            .promises = {Promise::no_repeats},
            .alternatives = "with-epoch"},
    Variant{.name = "with-epoch",
            .about = ".with_epoch(epoch_rows): each worker yields that many rows, going round",
            .keys = {Key::epoch_rows},
            .promises = {Promise::equal_steps, Promise::worker_balance},
            .alternatives = "split"},
    Variant{
        .name = "resampled",
        .about = "each worker draws shards at random, until epoch_rows or a step limit stops it",
        .keys = {Key::epoch_rows},
        .promises = {Promise::equal_steps, Promise::worker_balance},
        .alternatives = "split with-epoch",
        .lay_out_worst_draw = lay_out_resampled},
    Variant{.name = "batched",
            .about = ".batched(B).with_epoch(epoch_batches): each worker yields that many batches, "
                     "going round",
            .keys = {Key::epoch_batches}},
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::variant, "Use `WebDataset(urls, nodesplitter=split_by_node)`, with no .with_epoch().",
     "split"},
    {Key::variant, "Give the dataset an epoch length.", "with-epoch"},
    {Key::variant, "Use `WebDataset(urls, resampled=True)`.", "resampled"},
    {Key::epoch_rows,
     "Call `dataset.with_epoch({value})` on the WebDataset; it counts the rows of each worker."},
    {Key::epoch_batches,
     "Call `dataset.with_epoch({value})` after .batched(); it counts the batches of each worker."},
    {Key::rows, "Use `ShardWriter(pattern, maxcount={value})`."},
});

}  // namespace

const Strategy kWebDataset{
    .name = "webdataset",
    .library = "webdataset 1.0.2",
    .call = "DataLoader(WebDataset(urls, nodesplitter=split_by_node))",
    .variants = kVariants,
    .keys = {Key::num_workers, Key::drop_last},
    .promises = {Promise::in_bounds},
    .lay_out = lay_out,
    .validate = validate,
    .shuffle_bounds = shuffle_bounds,
    .period = period,
    .spellings = kSpellings,
};

}  // namespace lockstep::inline model::strategies
