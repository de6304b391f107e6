#include "reports/messages/script_advice.hpp"

#include <algorithm>

namespace lockstep::reports {
namespace {

using referee::Framework;
using referee::Gap;

/// Advice for a plain loop, and what the user of each framework writes in its place.
struct Advice {
  const char* torch = "";
  const char* accelerate = nullptr;
  const char* lightning = nullptr;
  const char* trainer = nullptr;
};

bool a_site_has(const Finding& finding, std::string_view words) {
  return std::ranges::any_of(finding.sites, [&](const Site& site) {
    return site.operation.find(words) != std::string::npos;
  });
}

Advice for_unequal_steps(const Finding& finding) {
  if (finding.cause == Cause::skipped_batch) {
    return {
        .torch = "Let all ranks skip together: `dist.all_reduce` the flag before the `continue`.",
        .accelerate =
            "Let all ranks skip together: `accelerator.reduce` the flag before the `continue`."};
  }
  if (finding.detail == "eval") {
    return {
        "Add up the results on each rank and reduce once, after the loop. If the model is sharded, "
        "give every rank as many batches, with `DistributedSampler`.",
        "Keep `even_batches=True`, and collect results with `accelerator.gather_for_metrics`.",
        "Give every rank as many validation batches, or log with `on_step=False, on_epoch=True`."};
  }
  return {
      "Give every rank as many batches: use `DistributedSampler` or lockstep's `ExactLoader`, or "
      "equal shards that divide over the ranks. If a filter decides the count, use lockstep's "
      "`stop_together(loader)`. Under DDP, `with model.join():` also lets a rank end early.",
      "Keep `even_batches=True`. For a stream, set "
      "`DataLoaderConfiguration(dispatch_batches=True)`, or use lockstep's `ExactLoader`.",
      "Give every rank as many rows, as lockstep's `ExactLoader` does, or set "
      "`limit_train_batches` "
      "to what the shortest rank has. If a filter decides the count, use `stop_together(loader)`.",
      "Leave the split to the Trainer: pass it the whole dataset, with `dispatch_batches` on for a "
      "stream. For shards, lockstep's `ExactLoaderMixin` also resumes exactly."};
}

Advice for_mismatch(const Finding& finding) {
  if (finding.cause == Cause::circular_wait &&
      (a_site_has(finding, "recv") || a_site_has(finding, "send")))
    return {
        "Have one side send first and the other receive first, or issue both with `dist.isend` and "
        "`dist.irecv` before waiting."};
  if (finding.cause == Cause::circular_wait)
    return {
        "Create and use the process groups in the same order on every rank, outside any branch on "
        "the rank."};
  if (a_site_has(finding, "gather [") && !a_site_has(finding, "(FSDP)")) {
    return {"Pad the tensors to one size before gathering them, or use `dist.all_gather_object`.",
            "Call `accelerator.pad_across_processes` before gathering, or use `gather_object`."};
  }
  if (a_site_has(finding, "broadcast (DDP)") && !a_site_has(finding, "gradients"))
    return {
        "The DDP wrapper broadcasts in its forward pass. Call it on every rank, or call "
        "`model.module` where one rank runs alone."};
  return {
      "Call each collective on every rank, in the same order and with the same sizes. Put only the "
      "printing or saving under `if rank == 0`.",
      "Call `gather`, `reduce`, `save_state` and `wait_for_everyone` on every process, outside `if "
      "accelerator.is_main_process`.",
      "Call `self.log(..., sync_dist=True)` and `trainer.save_checkpoint` on every rank. To log on "
      "one, use `rank_zero_only=True` without `sync_dist`.",
      "Call `trainer.evaluate`, `predict` and `save_model` on every rank, outside `if "
      "trainer.is_world_process_zero()`."};
}

Advice for_repeats(const Finding& finding) {
  if (finding.detail == "eval") {
    return {
        "`DistributedSampler` pads the last rows. Split with `range(rank, len(dataset), "
        "world_size)` and reduce once, or cut the gathered results to `len(dataset)`.",
        "Collect results with `accelerator.gather_for_metrics`, which drops the padding.",
        "Lightning pads validation data. For exact metrics, run `trainer.validate` or "
        "`trainer.test` with `devices=1`."};
  }
  return {
      "Give each rank its own rows: `DistributedSampler` with the global rank, over a split and an "
      "order that all ranks share. In a stream, split by rank and by `get_worker_info()`.",
      "Pass the loader through `accelerator.prepare`, and seed any `random_split` alike on every "
      "process.",
      "Keep `use_distributed_sampler=True`. An `IterableDataset` must split itself, by "
      "`global_rank` and by `get_worker_info()`."};
}

Advice advice_for(const Finding& finding) {
  switch (finding.id) {
    case FindingId::unequal_steps:
    case FindingId::epoch_drift: return for_unequal_steps(finding);
    case FindingId::collective_mismatch: return for_mismatch(finding);
    case FindingId::repeated_rows: return for_repeats(finding);
    case FindingId::collective_timeout:
      return {
          "Make every rank take the same way out: `dist.all_reduce` the decision to stop or skip, "
          "and call collectives outside any branch on the rank.",
          "Stop all processes together, with `accelerator.set_trigger()` and `check_trigger()`, "
          "and call collectives on all of them.",
          "Decide to stop from a metric logged with `sync_dist=True`, and call collectives on "
          "every rank."};
    case FindingId::rank_error:
      return {
          "Fix the error at that line. On a cluster, the other ranks would show only a time-out or "
          "a closed connection."};
    case FindingId::crossed_collectives:
      if (finding.cause == Cause::other_keys)
        return {"Loop over a fixed, sorted list of keys that is the same on every rank."};
      return {"Reduce the values in one order on every rank, before any branch on the rank."};
    case FindingId::replicas_diverge:
      if (finding.cause == Cause::never_synced) {
        return {
            "Put every trained parameter inside the module that DDP wraps, before wrapping it. If "
            "you reduce gradients yourself, broadcast the first weights too.",
            "Pass every trained module through `accelerator.prepare`, and use what it returns."};
      }
      return {
          "Run the forward pass through the DDP wrapper, not `model.module`; leave `no_sync` "
          "before every optimizer step, an epoch's last too; and use one learning rate and one "
          "decision to step on all ranks.",
          "Call the prepared model, step inside `accelerator.accumulate`, and drive any scheduler "
          "from a gathered metric.",
          "Log the metric that drives a scheduler with `sync_dist=True`, and change weights on no "
          "rank alone."};
    case FindingId::partners_differ:
      return {
          "Give the sampler the data-parallel rank and size, as in `DistributedSampler(dataset, "
          "mesh[\"dp\"].size(), mesh[\"dp\"].get_local_rank())`, and seed partners alike."};
    case FindingId::same_order: return {"Call `sampler.set_epoch(epoch)` before each epoch."};
    case FindingId::small_batch:
      return {.torch = "Give the training loader `drop_last=True`.",
              .trainer = "Set `dataloader_drop_last=True`."};
    case FindingId::empty_pass:
      return {
          "Give each rank at least the rows of one optimizer step, or use a smaller batch or "
          "accumulation."};
    case FindingId::wrong_length:
      return {"Make `__len__` give what this rank yields, or remove it."};
    case FindingId::unread_rows:
      return {
          "Split the rows once, by the global rank, into parts of equal size. A loop that stops "
          "with its shortest rank loses the rest.",
          "`accelerator.prepare` splits the loader, so do not split the dataset by rank as well.",
          "Lightning stops at `len(loader)`, and splits a map-style dataset itself. Make `__len__` "
          "true, and split only a stream by rank.",
          "The Trainer splits the data itself, so do not call `split_dataset_by_node` or `shard` "
          "as well."};
    default:
      return {
          "Save the position of the last batch trained on, not fetched, as rows and not steps. "
          "Apply it to the resumed epoch alone. torchdata's `StatefulDataLoader` does so on an "
          "unchanged world size, and lockstep's `ExactLoader` on any.",
          "Resume with `accelerator.skip_first_batches` for the resumed epoch alone, after "
          "`set_epoch`. On another world size, convert the count through rows.",
          "Lightning starts a plain loader again in mid-epoch. Use lockstep's `ExactLoader` or "
          "torchdata's "
          "`StatefulDataLoader`, or save only at the end of an epoch.",
          "Keep `ignore_data_skip=False`, and resume with the same world size and batch size."};
  }
}

}  // namespace

std::string fix_words(const Finding& finding, Framework framework) {
  const Advice advice = advice_for(finding);
  const char* own = framework == Framework::accelerate  ? advice.accelerate
                    : framework == Framework::lightning ? advice.lightning
                    : framework == Framework::trainer   ? advice.trainer
                                                        : nullptr;
  return own != nullptr ? own : advice.torch;
}

std::string_view gap_words(Gap gap) {
  switch (gap) {
    case Gap::no_loader: return "Rows: no model was run on the batches of a DataLoader.";
    case Gap::no_row_identity:
      return "Rows of a loader whose samples have no field that is the same in every reading, or "
             "that a job of one rank could not show. A lost row may hide a repeated one. Add an id "
             "to each sample.";
    case Gap::no_reference:
      return "Unread rows of a loader whose whole data a job of one rank did not show.";
    case Gap::needs_second_run:
      return "Anything that needs a second run. With --no-sandbox, a script is run again only if "
             "it has {out} among its arguments.";
    case Gap::too_many_rows: return "Rows of a pass that has millions of them.";
    case Gap::sample:
      return "Unread and repeated rows of a loader that samples or repeats rows on one rank too, "
             "which is taken to be meant.";
    case Gap::step_limit: return "The rest of the job, after --max-steps.";
    case Gap::ended_early:
      return "The rest of the job, after the place where it stopped, and any rows that are not "
             "counted above.";
    case Gap::no_optimizer_step: return "Weights: no torch.optim optimizer took a step.";
    case Gap::restarts_not_tried:
      return "Restarts, since the uninterrupted job did not run to its end.";
    case Gap::resumed_from_scratch:
      return "Resuming from a checkpoint: a restart began again with the first weights, so it "
             "loaded none.";
    case Gap::unknown_checkpoint:
      return "Which step a restart resumed from: its weights are those of no earlier step, so the "
             "step that fits its rows best was taken.";
    case Gap::resume_by_counts:
      return "Which rows a resume reads: they are drawn at random or cannot be told apart, so only "
             "their number was compared.";
    case Gap::one_hash_seed:
      return "The order of a set of strings, which differs between real ranks. Those that this "
             "script started share one.";
    case Gap::newer_torch:
      return "Whatever is new in this PyTorch, which is later than any that the probe was tried "
             "with.";
  }
  return "";
}

}  // namespace lockstep::reports
