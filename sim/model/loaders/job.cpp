#include "sim/model/loaders/job.hpp"

#include <iterator>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::inline model {
namespace {

constexpr Variant kOnlyVariant{};

const Strategy& strategy_of(const Scenario& scenario) {
  require_subject(scenario, Subject::job);
  if (!scenario.given.contains(Key::strategy)) {
    bad_input(
        "strategy is required, since the verdict depends on it; `lockstep strategies` lists them");
  }
  return strategy_named(scenario.strategy);
}

const Variant& variant_of(const Strategy& strategy, const Scenario& scenario) {
  const bool is_named = scenario.given.contains(Key::variant);
  if (!is_named && scenario.shuffle_shards && !strategy.variant_when_shuffled.empty())
    return *std::ranges::find(strategy.variants, strategy.variant_when_shuffled, &Variant::name);
  if (!is_named) return strategy.variants.empty() ? kOnlyVariant : strategy.variants[0];
  const auto found = std::ranges::find(strategy.variants, scenario.variant, &Variant::name);
  if (found != strategy.variants.end()) return *found;
  if (strategy.variants.empty()) bad_input("variant: strategy {} has no variants", strategy.name);
  std::vector<std::string_view> known;
  for (const Variant& variant : strategy.variants) known.push_back(variant.name);
  unknown_name("variant", scenario.variant, known);
}

Count listed_rows(const JobBatches& ranks) {
  Count rows = 0;
  for (const BatchSizes& batches : ranks) {
    for (const BatchRun& run : batches) rows = add_reads(rows, multiply_reads(run.size, run.count));
  }
  return rows;
}

constexpr KeySet kAlwaysInEffect{Key::batches,       Key::batches_by_epoch,    Key::epoch_rows,
                                 Key::epoch_batches, Key::num_canonical_nodes, Key::part_rows};
constexpr KeySet kLoaderKeys =
    kAlwaysInEffect | KeySet{Key::drop_last, Key::min_batch_size, Key::num_nodes, Key::checkpoint};

/// The loader keys that are set to something that would have an effect.
KeySet loader_settings(const Scenario& scenario) {
  KeySet keys = scenario.given & kAlwaysInEffect;
  if (scenario.drop_last.value_or(false)) keys.insert(Key::drop_last);
  if (scenario.min_batch_size > 0) keys.insert(Key::min_batch_size);
  if (scenario.num_nodes > 1) keys.insert(Key::num_nodes);
  if (!scenario.checkpoint.empty()) keys.insert(Key::checkpoint);
  return keys;
}

/// Returns the given keys that have no effect because a key that they depend on is not set.
KeySet idle_run_settings(const Scenario& scenario) {
  KeySet keys;
  if (scenario.session_counts == SessionCounts::off)
    keys = {Key::session_ready_s, Key::session_rate, Key::session_retries, Key::session_fails};
  if (!scenario.session_ttl_s) keys.insert(Key::session_refresh_s);
  if (!scenario.faults) keys.insert(Key::fault_kinds);
  if (scenario.batch_cost_size == 0) keys.insert(Key::row_cost);
  if (scenario.restarts.empty() && !scenario.faults && scenario.checkpoint.empty())
    keys = keys | KeySet{Key::checkpoint_rule, Key::checkpoint_every};
  return keys & scenario.given;
}

}  // namespace

Job::Job(Scenario scenario) : scenario_(std::move(scenario)) {
  bind(strategy_of(scenario_));
  settle();
}

Job::Job(Scenario scenario, const Strategy& strategy) : scenario_(std::move(scenario)) {
  bind(strategy);
  settle();
}

const Strategy& Job::strategy_for_edit() const {
  return scenario_.strategy == named_ ? *strategy_ : strategy_named(scenario_.strategy);
}

void Job::bind(const Strategy& strategy) {
  variant_ = &variant_of(strategy, scenario_);
  const SourcePer per = source_per(scenario_, strategy);
  const bool regroup = std::exchange(grouped_per_, per) != per;
  strategy_ = &strategy;
  named_ = scenario_.strategy;
  variant_named_ = scenario_.variant;
  bound_shuffled_ = scenario_.shuffle_shards;
  bound_by_name_ = scenario_.given.contains(Key::variant);
  if (regroup && !scenario_.files.empty()) scenario_.rows = source_rows(scenario_, strategy);
}

Count Job::fewest_batches(PassStart from, Budget& budget) const {
  Count fewest = kMaxCount;
  SinkOf sink([&](Count /*rank*/, const RankLayout& layout) {
    if (!layout.stalls) fewest = std::min(fewest, layout.batches());
  });
  from.to_the_end = true;
  lay_out(from, sink, budget);
  return fewest;
}

void stop_shuffling(const Job& job, Scenario& scenario) {
  unset_key(scenario, Key::shuffle_shards);
  if (job.variant().shuffles == nullptr) return;
  scenario.set(Key::shuffle_shards).set(Key::variant).variant = job.variant().name;
}

void Job::settle() {
  if (scenario_.batch_size == 0) bad_input("batch_size is required");
  settle_settings();
  settle_mix();
  settle_rows();
  validate_shape();
  validate_run();
  checkpoint_.reset();
  if (!scenario_.checkpoint.empty() && !ignored_.contains(Key::checkpoint)) load_checkpoint();
}

void Job::settle_settings() {
  KeySet honoured = strategy_->keys | variant_->keys;
  // Planners that support min_batch_size drop batches only in training.
  if (scenario_.endless ||
      (honoured.contains(Key::min_batch_size) && scenario_.mode != Mode::train)) {
    honoured.erase(Key::drop_last);
    honoured.erase(Key::min_batch_size);
  }
  ignored_ = ((scenario_.given & kLoaderKeys) - honoured).empty()
                 ? KeySet{}
                 : loader_settings(scenario_) - honoured;
  ignored_ = ignored_ | idle_run_settings(scenario_);

  if (honoured.contains(Key::batches)) {  // The batch lists imply epochs and world_size.
    const auto& by_epoch = scenario_.batches_by_epoch;
    if (!scenario_.given.contains(Key::epochs))
      scenario_.epochs = std::max<Count>(1, std::ssize(by_epoch));
    if (!scenario_.given.contains(Key::world_size)) {
      scenario_.world_size =
          std::clamp<Count>(std::ssize(scenario_.batches_in(0)), 1, kMaxWorldSize);
    }
  }
  if (scenario_.global_batch) hold_global_batch();
  loop_ = Loop(scenario_);
  if (variant_->needs_length.contains(Key::coverage) && !scenario_.declared_steps &&
      loop_.coverage == RowUse::trim) {
    loop_.coverage = RowUse::once;
    if (!loop_.trains) ignored_ = ignored_ | (scenario_.given & KeySet{Key::coverage});
  }
  ignored_ = ignored_ | loop_.ignored;
  shape_.mode = scenario_.mode;
  shape_.min_batch_size = honoured.contains(Key::min_batch_size) ? scenario_.min_batch_size : 0;
  shape_.drop_last =
      honoured.contains(Key::drop_last) &&
      scenario_.drop_last.value_or(strategy_->on_by_default.contains(Key::drop_last));
  shape_.world_size = scenario_.world_size;
  shape_.num_workers =
      honoured.contains(Key::num_workers) ? std::max<Count>(scenario_.num_workers, 1) : 1;
  shape_.batch_size = scenario_.batch_size;
  if (scenario_.num_workers > shape_.num_workers) ignored_.insert(Key::num_workers);
}

void Job::hold_global_batch() {
  const Count global = *scenario_.global_batch;
  const Count batch =
      variant_->rank_batch != nullptr ? variant_->rank_batch(scenario_) : scenario_.batch_size;
  const Count rows = scenario_.world_size * batch;
  if (global % rows != 0) {
    throw ShapeDoesNotFit(
        fmt::format("global_batch {} is not a multiple of {} ranks times batches of {}", global,
                    scenario_.world_size, batch));
  }
  if (scenario_.given.contains(Key::grad_accum) && scenario_.grad_accum != global / rows) {
    throw ShapeDoesNotFit(fmt::format("global_batch {} makes grad_accum {} in this shape, not {}",
                                      global, global / rows, scenario_.grad_accum));
  }
  if (global / rows > info(Key::grad_accum).most)
    bad_input("global_batch puts grad_accum over the limit of 2^31");
  scenario_.grad_accum = global / rows;
}

void Job::settle_rows() {
  const std::span<const Count> rows = pass_rows();
  if (rows.empty()) {
    if (!strategy_->keys.contains(Key::batches)) bad_input("rows, data or manifest is required");
    starts_.assign({0, listed_rows(scenario_.batches_in(0))});
    for (const JobBatches& epoch : scenario_.batches_by_epoch)
      starts_[1] = std::max(starts_[1], listed_rows(epoch));
    return;
  }
  starts_.resize(rows.size() + 1);
  for (std::size_t source = 0; source < rows.size(); ++source) {
    if (__builtin_add_overflow(starts_[source], rows[source], &starts_[source + 1])) {
      bad_input("rows: the rows in all are over the limit of 2^63 - 1");
    }
  }
  if (scenario_.given.contains(Key::sources) && scenario_.sources.size() != rows.size()) {
    bad_input("sources has {} names for {} sources", scenario_.sources.size(), rows.size());
  }
}

void Job::validate_shape() const {
  const std::optional<PerRank>& declared = scenario_.declared_steps;
  if (declared && declared->values.size() > 1 &&
      std::ssize(declared->values) != shape_.world_size) {
    bad_input("declared_steps lists {} ranks, but world_size is {}", declared->values.size(),
              shape_.world_size);
  }
  if (shape_.batch_size > variant_->largest_batch) {
    bad_input(
        "batch_size must be {} at most for {} {}; `lockstep strategies` lists its other variants",
        variant_->largest_batch, strategy_->name, variant_->name);
  }
  if (strategy_->validate != nullptr) strategy_->validate(pass());
}

void Job::validate_run() const {
  const Scenario& run = scenario_;
  if (run.endless && !run.max_steps) bad_input("endless needs max_steps");
  if (run.timeout_s == 0) bad_input("timeout_s must be above 0");
  if (run.session_ttl_s == 0) bad_input("session_ttl_s must be above 0");
  if (run.session_refresh_s == 0)
    bad_input("session_refresh_s must be above 0; leave it out for never");
  if (run.row_cost.size() > 2 || run.row_cost.front() > run.row_cost.back()) {
    bad_input("row_cost must be the least and the most that a row costs, such as 1,512");
  }
  if (run.session_fails && *run.session_fails >= sources()) {
    bad_input("session_fails is {}, but the last source is {}", *run.session_fails, sources() - 1);
  }
  if (!run.checkpoint_rule) return;
  const CheckpointRule rule = *run.checkpoint_rule;
  const bool needs_keys = rule == CheckpointRule::by_name || rule == CheckpointRule::first_key;
  if ((needs_keys && strategy_->resumes != Resumes::by_keys) ||
      (rule == CheckpointRule::consumed && strategy_->resumes == Resumes::by_batch_count)) {
    bad_input(
        "checkpoint_rule {} does not apply to {}; step-count and fetched apply to every strategy",
        name_of(rule), strategy_->name);
  }
}

bool Job::has_other_orders() const {
  const std::vector<Count>& rows = scenario_.rows;
  if (!shuffles() || !order_matters() || rows.size() < 2) return false;
  // Sources of equal size are interchangeable, unless a checkpoint has consumed part of some.
  return checkpoint_ || std::ranges::adjacent_find(rows, std::not_equal_to()) != rows.end();
}

CheckpointRule Job::own_rule() const {
  const bool counts_batches = strategy_->resumes == Resumes::by_batch_count;
  return strategy_->checkpoint_rule.value_or(counts_batches ? CheckpointRule::step_count
                                                            : CheckpointRule::consumed);
}

Count Job::listed_rows_in(Count epoch) const { return listed_rows(scenario_.batches_in(epoch)); }

Count Job::source_of(Count row) const {
  return std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
}

std::string Job::source_name(Count source) const {
  if (source < std::ssize(scenario_.sources)) return scenario_.sources[source];
  if (std::ssize(scenario_.files) == sources()) return scenario_.files[source].path;
  return fmt::format("s{}", source);
}

}  // namespace lockstep::inline model
