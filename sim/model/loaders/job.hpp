#pragma once

#include <lockstep/core/mix.hpp>
#include <memory>
#include <string>

#include "sim/base/error.hpp"
#include "sim/model/loaders/strategy.hpp"

namespace lockstep::inline model {

/// The scenario's `checkpoint`, as its loader interprets it.
struct LoadedCheckpoint {
  std::vector<CheckpointKey> keys;
  std::vector<std::string> unmatched;
  std::vector<Interval> consumed;  ///< Disjoint and ascending.
  Count consumed_rows = 0;
  Remainder remainder;  ///< What the loader believes to be left.
};

/// No whole `grad_accum` gives this shape its `global_batch`. A sweep skips such a point.
struct ShapeDoesNotFit : InputError {
  using InputError::InputError;
};

/// A scenario that is known to be valid, bound to its strategy, with the defaults filled in.
class Job {
 public:
  /// Throws an InputError that names the key at fault.
  explicit Job(Scenario scenario);

  /// Uses `strategy` whatever the scenario names: for planners that are not in the registry.
  Job(Scenario scenario, const Strategy& strategy);

  /// Calls change(scenario) and validates again, reusing its buffers so that sweeps are fast. If it
  /// throws, the job is invalid until another edit succeeds.
  template <class Change>
  void edit(Change&& change) {
    change(scenario_);
    if (scenario_.strategy != named_ || scenario_.variant != variant_named_ ||
        !scenario_.files.empty() || scenario_.shuffle_shards != bound_shuffled_ ||
        scenario_.given.contains(Key::variant) != bound_by_name_)
      bind(strategy_for_edit());
    settle();
  }

  /// Replaces the loop until the next edit. The fuzzer substitutes faulty ones.
  void use_loop(const Loop& loop) { loop_ = loop; }

  const Loop& loop() const { return loop_; }
  const Scenario& scenario() const { return scenario_; }
  const Strategy& strategy() const { return *strategy_; }
  const Variant& variant() const { return *variant_; }

  /// The shape that the loader uses, without the settings that it ignores.
  const JobShape& shape() const { return shape_; }

  KeySet ignored_keys() const { return ignored_; }
  Promises promises() const { return strategy_->promises | variant_->promises; }
  bool order_matters() const { return bound_shuffles() != nullptr; }

  /// Whether the loader draws sources at random. Its layout is then the worst draw, not a real one.
  bool draws_at_random() const { return variant_->lay_out_worst_draw != nullptr; }

  /// Whether the sources are shuffled and another order of them may give other counts.
  bool has_other_orders() const;

  /// `shuffle_shards`, or else what the variant does by itself.
  bool shuffles() const {
    if (scenario_.given.contains(Key::shuffle_shards) || variant_->shuffles == nullptr)
      return scenario_.shuffle_shards;
    return variant_->shuffles(loop_);
  }

  /// Whether every rank gets as many batches, whatever a filter or a cut by cost leaves.
  bool filters_before_split() const { return !variant_->before_split.empty(); }

  /// The loader's error if the data ends before `max_steps`. Empty if the job then simply ends.
  std::string_view when_data_ends() const {
    const bool may_run_out =
        loop_.trains && scenario_.max_steps && !loop_.goes_round() && !scenario_.endless;
    return may_run_out ? strategy_->when_data_ends : "";
  }

  bool pipeline() const {
    return scenario_.pipeline.value_or(strategy_->on_by_default.contains(Key::pipeline));
  }
  CheckpointRule checkpoint_rule() const { return scenario_.checkpoint_rule.value_or(own_rule()); }
  CheckpointRule own_rule() const;

  /// Null unless the pass resumes from the scenario's `checkpoint`.
  const LoadedCheckpoint* checkpoint() const { return checkpoint_.get(); }

  bool is_mix() const { return !mix_shares_.empty(); }

  /// The rows that each source has in a pass. In a mix that is its share, whatever its size, and
  /// the share's rows are numbered in the order in which the source gives them.
  std::span<const Count> pass_rows() const { return is_mix() ? mix_shares_ : scenario_.rows; }

  /// The first row of each source, and then the total.
  std::span<const Count> starts() const { return starts_; }
  Count sources() const { return static_cast<Count>(starts_.size()) - 1; }
  Count total_rows() const { return starts_.back(); }

  /// The rows that an epoch should read. Only `batches_by_epoch` makes epochs differ.
  Count rows_in(Count epoch) const {
    return scenario_.rows.empty() ? listed_rows_in(epoch) : total_rows();
  }

  Count source_of(Count row) const;
  std::string source_name(Count source) const;

  /// Whether an epoch makes the same pass as the one before, if nothing interrupts the job.
  bool repeats_epoch_before(Count epoch) const {
    return epoch > (checkpoint_ ? 1 : 0) && scenario_.batches_by_epoch.empty();
  }

  /// Where an epoch begins if nothing interrupts the job.
  PassStart start_of(Count epoch) const {
    return {epoch, epoch == 0 && checkpoint_ ? &checkpoint_->remainder : nullptr};
  }

  /// An endless stream never runs out, so `stop_together` does nothing to it.
  bool stops_together() const { return scenario_.stop_together && !scenario_.endless; }
  /// The batches after which `stop_together` ends a pass that no filter shortens, or kMaxCount.
  Count common_end(const PassStart& from, Budget& budget) const {
    return stops_together() ? fewest_batches(from, budget) : kMaxCount;
  }
  void lay_out(const PassStart& from, LayoutSink& sink, Budget& budget) const {
    sink.begin_pass(budget, from.to_the_end ? kMaxCount : common_end(from, budget));
    (draws_at_random() ? variant_->lay_out_worst_draw : strategy_->lay_out)(pass(from), sink);
  }

  std::optional<Period> period() const {
    return strategy_->period != nullptr ? strategy_->period(pass()) : std::nullopt;
  }

  /// Estimates how many Runs (ranges of rows) the layout of a pass has.
  Count runs() const {
    const Pass counted = pass({.remainder = start_of(0).remainder, .may_renumber = true});
    return strategy_->runs != nullptr ? strategy_->runs(counted) : sources();
  }

  std::optional<ShuffleBounds> shuffle_bounds(Count batch_limit) const {
    return order_matters() ? bound_shuffles()(pass(), batch_limit) : std::nullopt;
  }

 private:
  Pass pass(const PassStart& from = {}) const {
    return {scenario_, variant_->name, shape_, starts_, from, pass_rows()};
  }

  BoundShuffles bound_shuffles() const {
    return variant_->shuffle_bounds != nullptr ? variant_->shuffle_bounds
                                               : strategy_->shuffle_bounds;
  }
  Count fewest_batches(PassStart from, Budget& budget) const;
  const Strategy& strategy_for_edit() const;
  void bind(const Strategy& strategy);
  Count listed_rows_in(Count epoch) const;
  void settle();
  void settle_settings();
  void hold_global_batch();
  void settle_mix();
  void settle_rows();
  void validate_shape() const;
  void validate_run() const;
  void load_checkpoint();

  Scenario scenario_;
  std::string named_;
  std::string variant_named_;
  bool bound_shuffled_ = false;
  bool bound_by_name_ = false;
  std::optional<SourcePer> grouped_per_;
  const Strategy* strategy_ = nullptr;
  const Variant* variant_ = nullptr;
  JobShape shape_;
  Loop loop_;
  KeySet ignored_;
  std::vector<Count> mix_shares_;
  std::vector<Count> starts_;
  std::shared_ptr<const LoadedCheckpoint> checkpoint_;
};

/// Makes the job read its sources in the order given, with the same variant.
void stop_shuffling(const Job& job, Scenario& scenario);

/// Says what makes one source of the scenario's files. In a mix, each entry of `data` does.
SourcePer source_per(const Scenario& scenario, const Strategy& strategy);

/// Throws an InputError if the scenario's `mix_weights` do not suit its sources.
MixOrder mix_order(const Scenario& scenario);

/// Returns the rows of each source, after the scenario's files are grouped into sources.
std::vector<Count> source_rows(const Scenario& scenario, const Strategy& strategy);

/// Changes a scenario to the shape in which the job resumes.
void reshape(Scenario& scenario, const Restart& restart);

/// Returns the job as it is after each restart. Throws if the loader cannot take one of the shapes.
std::vector<Job> reshaped_jobs(const Job& job);

/// Whether a resumed job takes the very batches that an unbroken one does, in any order of sources.
bool resumes_in_place(const Job& job);

/// Returns the rows that remain after `keys`, under the job's checkpoint rule.
Remainder remainder_by_rule(const Job& job, std::vector<CheckpointKey> keys);

}  // namespace lockstep::inline model
