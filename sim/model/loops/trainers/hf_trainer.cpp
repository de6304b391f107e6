#include "sim/model/loops/loop.hpp"

namespace lockstep::inline model::trainers {
namespace {

void settle(const Scenario& scenario, Loop& loop) {
  loop.ignored = loop.ignored | KeySet{Key::join, Key::flush_accum, Key::eval_collective};
  // accelerate's sync_each_batch turns no_sync off.
  loop.skips_syncs = scenario.sync != Sync::batch || !scenario.given.contains(Key::sync);
  loop.flushes = false;
  loop.finds_unused = scenario.find_unused_parameters.value_or(true);
  loop.evaluate_with(std::nullopt, EvalCollective::gather);
  if (!scenario.given.contains(Key::coverage))
    loop.coverage = RowUse::trim;  // By gather_for_metrics.
  if (!loop.trains) return;
  loop.stops_at_length = true;
  loop.at_end.insert(Activity::final_loss);
  if (!scenario.max_steps || !scenario.batches_by_epoch.empty()) return;
  loop.ignored.insert(Key::epochs);
  loop.epochs = kMaxCount;
  loop.tolerates_drift = true;
}

/// The last batch always syncs, but makes an optimizer step only where the length says that it is
/// last.
EpochEnding end_epoch(const Loop& /*loop*/, Count batches, std::optional<Count> length) {
  return {.syncs = true, .steps = length == batches, .ends_job = batches == 0};
}

Count epochs_for_max_steps(const Loop& loop, Count length) {
  return ceil_div(loop.max_steps, std::max<Count>(ceil_div(length, loop.grad_accum), 1));
}

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::drop_last, "Use `TrainingArguments(dataloader_drop_last={DropLast})`."},
    {Key::batch_size, "Use `TrainingArguments(per_device_train_batch_size={value})`.", "",
     Mode::train},
    {Key::batch_size, "Use `TrainingArguments(per_device_eval_batch_size={value})`."},
    {Key::num_workers, "Use `TrainingArguments(dataloader_num_workers={value})`."},
    {Key::stop_together,
     "Return `stop_together(loader)`, from lockstep.torch, in the Trainer's get_train_dataloader."},
    {Key::strategy,
     "Put lockstep.transformers.ExactLoaderMixin before Trainer, and give it `ExactLoader(files, "
     "{batch_size}, num_workers={num_workers}, "
     "min_batch_size={least_batch}, grad_accum={grad_accum})` as train_dataset.",
     "exact-stream"},
    {Key::strategy,
     "Give the Trainer a map-style dataset, with batches of {batch_size} on each device and "
     "`TrainingArguments(dataloader_drop_last={DropLast})`."},
    {Key::variant,
     "Give the Trainer a map-style dataset, with "
     "`TrainingArguments(accelerator_config=dict(even_batches=True))`.",
     "even"},
    {Key::variant,
     "Give the Trainer a plain IterableDataset, with "
     "`TrainingArguments(accelerator_config=dict(dispatch_batches=False))`.",
     "iterable"},
    {Key::variant,
     "Give the Trainer a stream whose workers split the shards, with "
     "`TrainingArguments(accelerator_config=dict(dispatch_batches=True))`.",
     "dispatch"},
    {Key::variant,
     "Give the Trainer a stream whose workers all yield every row, with "
     "`TrainingArguments(accelerator_config=dict(dispatch_batches=True))`.",
     "dispatch-unsharded"},
});

}  // namespace

const Trainer kHfTrainer{.library = "transformers 5.17.0",
                         .settle = settle,
                         .end_epoch = end_epoch,
                         .epochs_for_max_steps = epochs_for_max_steps,
                         .loaders = "accelerate",
                         .never_advised = {Key::join, Key::flush_accum, Key::limit_batches},
                         .spellings = kSpellings};

}  // namespace lockstep::inline model::trainers
