#include "sim/model/loops/loop.hpp"

namespace lockstep::inline model::trainers {
namespace {

void settle(const Scenario& scenario, Loop& loop) {
  loop.ignored = loop.ignored | KeySet{Key::join, Key::flush_accum};
  if (scenario.sync != Sync::non_ddp) loop.ignored.insert(Key::sync);
  loop.skips_syncs = scenario.wrapper != WrapperId::fsdp2;
  loop.stops_at_length = true;
  loop.flushes = false;
  loop.evaluate_with(scenario.eval_collective, EvalCollective::none);
  // A sync_dist metric is reduced by the ranks that logged it. Lightning also refuses a length that
  // is 0 on only some ranks, which fails the same jobs.
  if (scenario.mode == Mode::eval || (scenario.mode == Mode::predict && scenario.declared_steps))
    loop.after_batches.insert(Activity::epoch_metrics);
  if (!loop.trains) return;
  loop.each_batch.insert(Activity::heartbeat);
  if (scenario.max_steps && !scenario.given.contains(Key::epochs) &&
      scenario.batches_by_epoch.empty())
    loop.epochs = kMaxCount;
}

/// Without a length, Lightning fetches a batch ahead, and so knows the last one. With one, it
/// learns of an early end only when it asks for the next batch, after another broadcast.
EpochEnding end_epoch(const Loop& /*loop*/, Count batches, std::optional<Count> length) {
  const bool sees_end = length ? batches >= *length : batches > 0;
  return {.syncs = sees_end,
          .steps = sees_end,
          .calls = sees_end ? Calls{} : Calls{Activity::heartbeat},
          .ends_job = length == 0};
}

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::limit_batches, "Use `Trainer(limit_{stage}_batches={value})`."},
    {Key::world_size, "Make the Trainer's devices times num_nodes {value}."},
    {Key::stop_together,
     "Return `stop_together(loader)`, from lockstep.torch, in train_dataloader."},
    {Key::strategy,
     "Return `ExactLoader(files, {batch_size}, num_workers={num_workers}, "
     "min_batch_size={least_batch}, grad_accum={grad_accum})`, from lockstep.torch, in "
     "train_dataloader.",
     "exact-stream"},
    {Key::strategy,
     "Load a map-style dataset with `DataLoader(dataset, batch_size={batch_size}, "
     "drop_last={DropLast})`; Lightning adds the DistributedSampler."},
});

}  // namespace

const Trainer kLightning{.library = "Lightning 2.6.6",
                         .settle = settle,
                         .end_epoch = end_epoch,
                         .loaders = "torch-sampler",
                         .never_advised = {Key::join, Key::flush_accum},
                         .spellings = kSpellings};

}  // namespace lockstep::inline model::trainers
