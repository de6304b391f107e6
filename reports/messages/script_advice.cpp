#include "reports/messages/script_advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/referee/script_settings.hpp"

namespace lockstep::reports {
namespace {

using referee::Framework;

class Adviser {
 public:
  Adviser(const Finding& finding, const referee::ScriptResult& result)
      : finding_(finding), result_(result) {}

  std::string advice() const {
    if (!finding_.injected.empty()) return for_event();
    switch (finding_.id) {
      case FindingId::unequal_steps:
      case FindingId::epoch_drift: return for_unequal_steps();
      case FindingId::collective_mismatch: return for_mismatch();
      case FindingId::collective_timeout:
        if (is(Cause::never_awaited))
          return "Issue that collective on every rank, and wait for it.";
        return for_parting();
      case FindingId::repeated_rows: return is_evaluation() ? for_padding() : for_repeats();
      case FindingId::unread_rows: return for_unread();
      case FindingId::replicas_diverge: return for_replicas();
      case FindingId::resume_loses_state: return for_lost_state();
      case FindingId::resume_skips_rows:
      case FindingId::resume_repeats_rows: return for_resumed_rows();
      default: return for_others();
    }
  }

 private:
  bool is(Cause cause) const { return finding_.cause == cause; }
  bool is_under(Framework framework) const { return result_.framework == framework; }
  bool is_evaluation() const { return finding_.detail == "eval"; }
  bool does(std::string_view habit) const { return result_.habits.contains(habit); }
  /// Of the loader of the finding's pass.
  bool loader_is(std::string_view kind) const {
    const std::string start = fmt::format("{} {}", is_evaluation() ? "eval" : "train", kind);
    return std::ranges::any_of(result_.habits,
                               [&](const std::string& habit) { return habit.starts_with(start); });
  }
  bool a_site_has(std::string_view words) const {
    return std::ranges::any_of(finding_.sites, [&](const Site& site) {
      return site.operation.find(words) != std::string::npos;
    });
  }

  /// How the ranks come to one decision.
  const char* agreeing() const {
    if (is_under(Framework::lightning))
      return "`self.trainer.strategy.reduce_boolean_decision(flag, all=False)`";
    if (is_under(Framework::accelerate) || is_under(Framework::trainer))
      return "`accelerator.reduce(flag, \"sum\")`";
    return "`dist.all_reduce(flag, dist.ReduceOp.MAX)`";
  }

  std::string for_event() const {
    const std::string& event = finding_.injected;
    if (event.starts_with("out-of-memory")) {
      return fmt::format(
          "Let the error end the job, and restart it. To skip the batch instead, every rank must "
          "learn of the error before any calls backward: {}.",
          agreeing());
    }
    if (event.starts_with("unreadable-file"))
      return fmt::format(
          "Have the dataset give another row in place of the bad one, or skip the batch on all "
          "ranks together: {}.",
          agreeing());
    const std::string_view decision =
        referee::words_of(referee::injection_of(event).event).decision;
    return fmt::format("Let all ranks agree on {}, at the same batch, before any acts on it: {}.",
                       decision, agreeing());
  }

  std::string for_unequal_steps() const {
    if (is(Cause::skipped_batch))
      return fmt::format("Let all ranks skip together. Before the `continue`: {}.", agreeing());
    if (is(Cause::forward_passes))
      return fmt::format(
          "Give every rank as many batches, or stop them all when the first runs out: {}.",
          agreeing());
    if (loader_is("accelerate uneven"))
      return "Keep `even_batches=True`, so that every process has as many batches.";
    if (is_evaluation()) {
      if (is_under(Framework::lightning))
        return "Give every rank as many validation batches, or log with `on_step=False, "
               "on_epoch=True`.";
      return "Add up the results on each rank and reduce once, after the loop. If the model is "
             "sharded, give every rank as many batches.";
    }
    if (is_under(Framework::trainer) && loader_is("stream"))
      return "Leave the split to the Trainer: pass it the whole dataset, with `dispatch_batches` "
             "on. For shards, lockstep's `ExactLoaderMixin` also resumes exactly.";
    if (!loader_is("stream") && !loader_is("torch-sampler") && !loader_is("accelerate"))
      return "Give every rank as many batches: use `DistributedSampler` or lockstep's "
             "`ExactBatchSampler`, or cut each rank's list of batches to the shortest.";
    if (!loader_is("stream"))
      return "Give the sampler the same dataset and the same batch size on every rank.";
    return fmt::format(
        "Give every rank as many batches: {}. If a filter decides the count, use lockstep's "
        "`stop_together(loader)`.",
        loader_is("exact")
            ? "drop no rows after the loader has dealt them out"
            : "use lockstep's `ExactLoader`, or equal shards that divide over the ranks");
  }

  std::string for_parting() const {
    const auto guarded =
        std::ranges::find_if(finding_.sites, [](const Site& site) { return !site.guard.empty(); });
    if (guarded != finding_.sites.end()) {
      const std::string guard = printable(guarded->guard);
      if (a_site_has("broadcast (DDP)") && !a_site_has("gradients"))
        return fmt::format(
            "The DDP wrapper broadcasts in its forward pass. Behind `{}`, call `model.module`, or "
            "else call the model on every rank.",
            guard);
      return fmt::format(
          "The ranks parted on their rank, at `{}`. Every rank must run line {}, so keep only the "
          "printing or the writing behind that test.",
          guard, guarded->line);
    }
    if (a_site_has("its forward pass") || a_site_has("(FSDP)") || a_site_has("(ZeRO)") ||
        a_site_has("DeepSpeed")) {
      return fmt::format(
          "The ranks parted on their data. Have every rank run the same layers as often, on an "
          "empty or a dummy input if need be, or agree first: {}.",
          agreeing());
    }
    const bool may_trigger = is_under(Framework::accelerate) && !does("calls set_trigger");
    return fmt::format(
        "The ranks parted on their data. Before a branch, a `break` or a `continue`, let them "
        "agree: {}.",
        may_trigger ? "`accelerator.set_trigger()` and `check_trigger()`" : agreeing());
  }

  std::string for_mismatch() const {
    const bool has_transfers = a_site_has("recv") || a_site_has("send");
    if (is(Cause::transfers_in_order) || (is(Cause::circular_wait) && has_transfers))
      return "Have one side send first and the other receive first, or issue both in one "
             "`dist.batch_isend_irecv`.";
    if (is(Cause::circular_wait) &&
        std::ranges::all_of(finding_.sites, [](auto& site) { return site.guard.empty(); }))
      return "Create and use the process groups in the same order on every rank.";
    const bool is_sharded = a_site_has("(FSDP)") || a_site_has("(ZeRO)") || a_site_has("DeepSpeed");
    if (!a_site_has("gather [") || is_sharded) return for_parting();
    if (is_under(Framework::accelerate) && !does("calls pad_across_processes"))
      return "Call `accelerator.pad_across_processes` before gathering, or use `gather_object`.";
    return "Pad the tensors to one size before gathering them, or use `dist.all_gather_object`.";
  }

  std::string for_padding() const {
    if (!is(Cause::counted_padding) && !is(Cause::leaves_torch)) return for_repeats();
    if (is_under(Framework::lightning))
      return "Lightning pads validation data. For exact metrics, run `trainer.validate` or "
             "`trainer.test` with `devices=1`.";
    if (loader_is("accelerate") && !does("calls gather_for_metrics"))
      return "Collect results with `accelerator.gather_for_metrics`, which drops the padding.";
    if (loader_is("accelerate"))
      return "`gather_for_metrics` drops the padding only inside the loop over the prepared "
             "loader, so gather each batch there.";
    return "Split with `range(rank, len(dataset), world_size)` and reduce once, or cut the "
           "gathered results to `len(dataset)`.";
  }

  std::string for_repeats() const {
    if (loader_is("torch-sampler") || loader_is("accelerate") || loader_is("exact"))
      return "The loader splits the rows, but the ranks do not split the same list. Give each the "
             "global rank, and one seed for any shuffle or `random_split`. Sort any list of files.";
    if (is_under(Framework::accelerate))
      return "Pass this loader through `accelerator.prepare` too, and use what that returns.";
    if (loader_is("stream"))
      return "Split the stream by the global rank and by `get_worker_info()`, before any shuffle "
             "that differs between ranks.";
    if (is_under(Framework::lightning)) return "Keep `use_distributed_sampler=True`.";
    return "Give each rank its own rows, with `DistributedSampler`. Seed a sampler that draws at "
           "random by the rank.";
  }

  std::string for_unread() const {
    if (is(Cause::loop_skips))
      return "The loader already gives each rank its own batches, so do not pick among them by "
             "rank as well.";
    if (is(Cause::stops_early))
      return "`len(loader)` already counts this rank's batches alone, so do not divide it by the "
             "world size.";
    if (is(Cause::stopped_together))
      return "Give the ranks more equal shares, as lockstep's `ExactLoader` does.";
    if (result_.judgement.errors().contains(FindingId::repeated_rows)) return for_repeats();
    if (result_.judgement.errors().contains(FindingId::wrong_length)) return kTrueLength;
    if (is_under(Framework::trainer))
      return "The Trainer splits the data itself, so do not call `split_dataset_by_node` or "
             "`shard` as well.";
    if (loader_is("accelerate"))
      return "`accelerator.prepare` splits the loader, so do not split the dataset by rank as "
             "well.";
    if (loader_is("torch-sampler"))
      return "`DistributedSampler` splits the dataset. Give it all the rows and the real world "
             "size, and run its loader on every rank.";
    return "Split the rows once, by the global rank, into parts of equal size. A loop that stops "
           "with its shortest rank loses the rest.";
  }

  std::string for_replicas() const {
    switch (finding_.cause) {
      case Cause::never_synced:
        if (is_under(Framework::accelerate))
          return fmt::format(
              "`accelerator.prepare` did not wrap {}, or the job does not use what it returned. "
              "Put it in the module that is prepared.",
              printable(finding_.detail));
        return "Put every trained parameter inside the module that DDP wraps, before wrapping it. "
               "If you reduce gradients yourself, broadcast the first weights too.";
      case Cause::rates_differ:
        return is_under(Framework::lightning)
                   ? "Log the metric that drives the scheduler with `sync_dist=True`."
                   : "Use one learning rate on all ranks. Step the scheduler on each, and from a "
                     "metric that has been reduced.";
      case Cause::began_apart:
        return "Load the weights on every rank, or before the model is wrapped, which copies those "
               "of rank 0.";
      case Cause::gradients_not_reduced:
        return "Run the forward pass through the wrapper, not `model.module`, and leave `no_sync` "
               "before every optimizer step, an epoch's last too.";
      case Cause::sharded_replicas:
        return "Give FSDP a mesh that has every rank: replicas along its first dimension, and "
               "shards along its second. Seed the replicas alike.";
      case Cause::unequal_updates:
        return fmt::format("Let all ranks take or skip each optimizer step together: {}.",
                           agreeing());
      default:
        return "Between the backward pass and the step, change no gradient or weight on one rank "
               "alone, and give every parameter a gradient.";
    }
  }

  std::string for_lost_state() const {
    switch (finding_.cause) {
      case Cause::lost_rates:
        return "Save the scheduler's state with the checkpoint, after its step. Make the scheduler "
               "first, then load it and the optimizer.";
      case Cause::lost_optimizer:
        return "Save `optimizer.state_dict()`, and load it on every rank. With `dcp.load`, use "
               "`get_state_dict`, since a new optimizer has no state to load into.";
      case Cause::lost_weights:
        return "Load the saved weights into the model that is trained, and check that no key is "
               "passed over.";
      default:
        return "For a resume that is exact to the bit, save each rank's random generators, and go "
               "on with the rows in their order.";
    }
  }

  std::string for_resumed_rows() const {
    if (is_under(Framework::trainer))
      return "Keep `ignore_data_skip=False`, and resume with the same world size and batch size.";
    if (is_under(Framework::lightning))
      return "Lightning starts a plain loader again in mid-epoch. Use lockstep's `ExactLoader` or "
             "torchdata's `StatefulDataLoader`, or save only at the end of an epoch.";
    if (is_under(Framework::accelerate) && !does("calls skip_first_batches"))
      return "Resume with `accelerator.skip_first_batches` for the resumed epoch alone, after "
             "`set_epoch`.";
    if (finding_.has(Fact::batches))
      return "Save the state of the generator that draws the batches, or seed it by the step.";
    if (does("stateful loader"))
      return "Save and load each rank's own loader state, with whatever the dataset holds back, "
             "such as a buffer.";
    return "Save the position of the last batch trained on, not fetched, as rows and not steps. "
           "Apply it to the resumed epoch alone. "
           "torchdata's `StatefulDataLoader` does so on an unchanged world size, and lockstep's "
           "`ExactLoader` on any.";
  }

  std::string for_others() const {
    switch (finding_.id) {
      case FindingId::crossed_collectives:
        return is(Cause::other_keys)
                   ? "Loop over a fixed, sorted list of keys that is the same on every rank."
                   : "Reduce the values in one order on every rank, before any branch.";
      case FindingId::partners_differ:
        return "Give the sampler the data-parallel rank and size, as in "
               "`DistributedSampler(dataset, mesh[\"dp\"].size(), mesh[\"dp\"].get_local_rank())`, "
               "and seed partners alike.";
      case FindingId::same_order: return "Call `sampler.set_epoch(epoch)` before each epoch.";
      case FindingId::small_batch:
        return is_under(Framework::trainer) ? "Set `dataloader_drop_last=True`."
                                            : "Give the training loader `drop_last=True`.";
      case FindingId::empty_pass:
        return "Give each rank at least the rows of one optimizer step, or use a smaller batch or "
               "accumulation.";
      case FindingId::wrong_length: return kTrueLength;
      case FindingId::file_race:
        return fmt::format(
            "Let one rank change the file, and have all ranks call {} between that and any other "
            "use of it.",
            is_under(Framework::accelerate)  ? "`accelerator.wait_for_everyone()`"
            : is_under(Framework::lightning) ? "`trainer.strategy.barrier()`"
                                             : "`dist.barrier()`");
      case FindingId::needs_shared_disk:
        return "Put it on a disk that all nodes share, or write it once on each node, or broadcast "
               "what it holds.";
      case FindingId::wrong_device:
        return "Call `torch.cuda.set_device(local_rank)` before anything else, and put the model "
               "and each tensor of a collective on that device.";
      case FindingId::unsupported_call:
        return "Change the call to one that NCCL has, or make it in a second group whose backend "
               "is gloo.";
      case FindingId::group_order: return "Issue to the groups in one order on every rank.";
      case FindingId::unreached_collective:
        return "Give the script settings under which a short run reaches these lines.";
      default:
        return "Fix the error at that line. On a cluster, the other ranks would show only a "
               "time-out or a closed connection.";
    }
  }

  static constexpr const char* kTrueLength =
      "Make `__len__` give what this rank yields, or remove it.";

  const Finding& finding_;
  const referee::ScriptResult& result_;
};

}  // namespace

std::string fix_words(const Finding& finding, const referee::ScriptResult& result) {
  return Adviser(finding, result).advice();
}

}  // namespace lockstep::reports
