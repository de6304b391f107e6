#include <set>

#include "sim/base/text.hpp"
#include "sim/explore/advise/moves.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::explore {
namespace {

bool lists_batches(const Job& job) { return job.strategy().keys.contains(Key::batches); }

void add_numbers(Moves& moves, const Job& job, Key key, const std::set<Count>& values) {
  const Scenario& scenario = job.scenario();
  const bool workers = key == Key::num_workers;
  if (workers && !job.strategy().keys.contains(key)) return;
  const auto field = workers                  ? &Scenario::num_workers
                     : key == Key::batch_size ? &Scenario::batch_size
                                              : &Scenario::world_size;
  const Count size = workers                  ? change_size::kWorkers
                     : key == Key::batch_size ? change_size::kBatch
                                              : change_size::kRanks;
  const Count now = std::max<Count>(scenario.*field, 1);
  for (const Count value : values) {
    if (value < 1 || value == now || value > info(key).most) continue;
    const bool drastic = !workers && (value > 2 * now || value < now / 2);
    const Count distance = ceil_div(99 * std::abs(value - now), std::max(value, now));
    moves.push_back({key, size + distance + (drastic ? change_size::kDrastic : 0),
                     [=](Scenario& changed) { changed.set(key).*field = value; }});
  }
}

std::set<Count> around(Count centre, Count reach) {
  std::set<Count> values;
  for (Count value = centre - reach; value <= centre + reach; ++value) values.insert(value);
  return values;
}

/// Adds the nearest multiples of `of` below and above `near`.
void add_multiples(std::set<Count>& values, Count near, Count of) {
  values.insert({near / of * of, ceil_div(near, of) * of});
}

/// Adds the nearest divisors of `of` below and above `near`, if they are within reach.
void add_divisors(std::set<Count>& values, Count near, Count of) {
  constexpr Count kReach = 4096;
  for (const Count step : {-1, 1}) {
    Count value = near + step;
    while (value > 0 && std::abs(value - near) < kReach && of % value != 0) value += step;
    if (value > 0 && of % value == 0) values.insert(value);
  }
}

void add_variants(Moves& moves, const Job& job) {
  const std::vector<std::string_view> offered = split(job.variant().alternatives, ' ');
  const Count share = job.total_rows() / (job.shape().world_size * job.shape().num_workers);
  const Loop& loop = job.loop();
  const bool gathers =
      !loop.trains && (loop.each_batch.contains(Activity::gather) || loop.coverage == RowUse::trim);
  for (const Variant& variant : job.strategy().variants) {
    if (std::ranges::count(offered, variant.name) == 0) continue;
    // A gather needs equal batches on all ranks, which such a variant gives only by luck.
    if (gathers && !(job.strategy().promises | variant.promises).contains(Promise::equal_steps))
      continue;
    const KeySet left_behind = job.variant().keys - variant.keys;
    moves.push_back({Key::variant, change_size::kVariant, [=](Scenario& changed) {
                       changed.set(Key::variant).variant = variant.name;
                       for (const Key key : left_behind) unset_key(changed, key);
                       if (variant.keys.contains(Key::epoch_rows))
                         changed.set(Key::epoch_rows).epoch_rows = std::max<Count>(share, 1);
                     }});
  }
}

/// Splits `total` rows evenly into shards. The larger shards come first, which suits round-robin
/// loaders, or are `spread` out, which suits loaders that take consecutive shards.
void reshard(Scenario& scenario, Count total, Count shards, bool spread) {
  scenario.rows.resize(shards);
  for (Count shard = 0; shard < shards; ++shard) {
    scenario.rows[shard] = spread ? scaled(shard + 1, total, shards) - scaled(shard, total, shards)
                                  : round_robin_share(total, shard, shards);
  }
  unset_key(scenario, Key::sources);
  unset_key(scenario, Key::part_rows);
  unset_key(scenario, Key::begins_empty);
}

void add_reshards(Moves& moves, const Job& job) {
  constexpr Count kMostShards = Count{1} << 20;
  if (!job.order_matters() || !job.scenario().checkpoint.empty()) return;
  const Count total = job.total_rows();
  std::set<Count> counts;
  add_multiples(counts, job.sources(), job.shape().world_size);
  add_multiples(counts, job.sources(), job.shape().world_size * job.shape().num_workers);
  add_multiples(counts, job.sources(),
                job.shape().world_size * job.shape().num_workers * job.variant().shard_groups);
  if (job.strategy().source_per == SourcePer::entry) counts = {1};
  for (const Count shards : counts) {
    if (shards < 1 || shards > std::min(total, kMostShards)) continue;
    const Count distance = 98 * std::abs(shards - job.sources()) / std::max(shards, job.sources());
    for (const bool spread : {false, true}) {
      if (spread && total % shards == 0) continue;
      moves.push_back({Key::rows, change_size::kReshard + distance + (spread ? 1 : 0),
                       [=](Scenario& changed) { reshard(changed, total, shards, spread); }});
    }
  }
}

void sort_from(Moves& moves, std::ptrdiff_t first) {
  std::ranges::stable_sort(moves.begin() + first, moves.end(), {}, &Move::size);
}

}  // namespace

Moves shape_moves(const Job& job) {
  if (lists_batches(job)) return {};
  const auto [ranks, workers, batch] =
      std::array{job.shape().world_size, job.shape().num_workers, job.shape().batch_size};
  Moves moves;
  add_reshards(moves, job);  // Reshards go first, since they are few and usually work.
  add_variants(moves, job);
  const auto numbers_from = std::ssize(moves);

  std::set<Count> worker_counts = around(workers, 1);
  worker_counts.insert({1, workers / 2, std::min(job.sources() / ranks, 2 * workers)});
  add_numbers(moves, job, Key::num_workers, worker_counts);

  std::set<Count> batches = around(batch, 3);
  batches.insert({batch / 2, 2 * batch, job.total_rows() / ranks / job.scenario().grad_accum});
  add_multiples(batches, batch, ranks);
  add_divisors(batches, batch, job.total_rows() / ranks);
  add_numbers(moves, job, Key::batch_size, batches);

  std::set<Count> worlds = around(ranks, 2);
  worlds.insert({ranks / 2, 2 * ranks, job.sources() / workers});
  add_divisors(worlds, ranks, job.sources());
  add_divisors(worlds, ranks, job.total_rows());
  add_numbers(moves, job, Key::world_size, worlds);
  sort_from(moves, numbers_from);
  std::erase_if(moves, [](const Move& move) { return move.size > change_size::kDrastic; });
  return moves;
}

Moves distant_moves(const Job& job) {
  constexpr Count kReach = 64;
  if (lists_batches(job)) return {};
  Moves moves;
  add_numbers(moves, job, Key::num_workers, around(job.shape().num_workers, kReach / 8));
  const auto far_and_wide = [](Count now, std::set<Count> values) {
    values.merge(around(now, kReach));
    values.merge(around(0, kReach / 4));
    for (Count value = now; value > 0; value /= 2) values.insert(value);
    return values;
  };
  const Count needed = job.scenario().smallest_batch();
  add_numbers(moves, job, Key::batch_size, far_and_wide(job.shape().batch_size, {needed}));
  add_numbers(moves, job, Key::world_size, far_and_wide(job.shape().world_size, {job.sources()}));
  sort_from(moves, 0);
  return moves;
}

Move strategy_move(const Job& job, const Strategy& strategy) {
  // For users of a loader that groups files, the reference planner is a smaller change.
  const bool upgrade =
      &strategy == &strategies::kReference && job.strategy().source_per == SourcePer::entry;
  const KeySet left_behind = (job.strategy().keys | job.variant().keys) - strategy.keys;
  return {Key::strategy, change_size::kStrategy + (upgrade ? -change_size::kSetting : 0),
          [left_behind, name = strategy.name, pipeline = job.pipeline(), rows = job.total_rows(),
           rank_batch = job.variant().rank_batch](Scenario& changed) {
            changed.strategy = name;
            unset_key(changed, Key::variant);
            for (const Key key : left_behind) unset_key(changed, key);
            // Settings that the old strategy implied become explicit.
            if (pipeline) changed.set(Key::pipeline).pipeline = true;
            if (changed.world_size > 1) changed.set(Key::world_size);
            if (changed.epochs > 1) changed.set(Key::epochs);
            if (changed.rows.empty()) changed.set(Key::rows).rows = {rows};
            if (rank_batch != nullptr) changed.batch_size = rank_batch(changed);
          }};
}

std::vector<const Strategy*> loaders_on_offer(const Job& job) {
  if (job.is_mix()) return {&job.strategy()};  // Any other loader would read other data.
  const Scenario& scenario = job.scenario();
  std::vector<const Strategy*> loaders;
  // ExactLoader never pads a rank, as predict would need, and trainers take it only for training.
  const bool suits = scenario.mode == Mode::train ||
                     (scenario.mode == Mode::eval && scenario.trainer == TrainerId::plain);
  for (const std::string_view name : split(job.loop().trainer->loaders, ' '))
    loaders.push_back(&strategy_named(name));
  if (job.sources() > 1 && suits) {
    std::erase(loaders, &strategies::kExact);  // It has the same batches, but needs rows by index.
    loaders.insert(loaders.begin(), &strategies::kExactStream);
  }
  return loaders;
}

Moves strategy_moves(const Job& job) {
  Moves moves;
  for (const Strategy* strategy : loaders_on_offer(job)) {
    const bool keeps_place =
        job.checkpoint() == nullptr || strategy->keys.contains(Key::checkpoint);
    if (strategy != &job.strategy() && keeps_place) moves.push_back(strategy_move(job, *strategy));
  }
  return moves;
}

}  // namespace lockstep::explore
