#include "reports/wording/library_words.hpp"

#include "reports/wording/words.hpp"
#include "sim/scenario/keys.hpp"
#include "sim/support/json_writer.hpp"

namespace lockstep {
namespace {

/// {0} is the new value as JSON spells it, and {1} as Python does.
struct Spelling {
  std::string_view strategy;  ///< The start of its name.
  Key key;
  std::string_view value;  ///< Empty for any.
  std::string_view words;
};

/// The first that fits is taken.
// clang-format off
constexpr auto kSpellings = std::to_array<Spelling>({
    {"exact", Key::strategy, "", "Read the batches that lockstep::ExactPlanner gives each rank; it needs rows by index."},
    {"exact", Key::drop_last, "", "Set JobShape::drop_last = {0}."},
    {"exact", Key::min_batch_size, "", "Set JobShape::min_batch_size = {0}."},
    {"exact", Key::batch_size, "", "Set JobShape::batch_size = {0}."},
    {"tzrec", Key::drop_last, "", "Set drop_remainder: {0} in data_config."},
    {"tzrec", Key::min_batch_size, "", "Set min_batch_size: {0} in data_config."},
    {"tzrec", Key::batch_size, "", "Set batch_size: {0} in data_config."},
    {"tzrec", Key::num_workers, "", "Set num_workers: {0} in data_config."},
    {"tzrec", Key::strategy, "", "Read Parquet or MaxCompute with TorchEasyRec from pull request 677 on, or plan with lockstep::ReferencePlanner."},
    {"torch-sampler", Key::strategy, "", "Use a map-style dataset in DataLoader(dataset, sampler=DistributedSampler(dataset))."},
    {"torch-sampler", Key::variant, "pad", "Use DistributedSampler(dataset, drop_last=False)."},
    {"torch-sampler", Key::variant, "truncate", "Use DistributedSampler(dataset, drop_last=True)."},
    {"torch-iterable", Key::variant, "stride", "In __iter__, with info = get_worker_info(), yield islice(rows, rank * info.num_workers + info.id, None, world_size * info.num_workers)."},
    {"webdataset", Key::variant, "split", "Use WebDataset(urls, nodesplitter=split_by_node), with no .with_epoch()."},
    {"webdataset", Key::variant, "with-epoch", "Give the dataset an epoch length."},
    {"webdataset", Key::variant, "resampled", "Use WebDataset(urls, resampled=True)."},
    {"webdataset", Key::epoch_rows, "", "Call .with_epoch({0}) on it, which counts the rows of each worker."},
    {"accelerate", Key::variant, "even", "Prepare a map-style dataset with Accelerator(dataloader_config=DataLoaderConfiguration(even_batches=True))."},
    {"accelerate", Key::variant, "uneven", "Prepare a map-style dataset with Accelerator(dataloader_config=DataLoaderConfiguration(even_batches=False))."},
    {"accelerate", Key::variant, "iterable", "Prepare a plain IterableDataset with DataLoaderConfiguration(dispatch_batches=False)."},
    {"accelerate", Key::variant, "dispatch", "Prepare an IterableDataset whose workers split the shards, with DataLoaderConfiguration(dispatch_batches=True)."},
    {"accelerate", Key::variant, "dispatch-unsharded", "Prepare an IterableDataset whose workers all yield every row, with DataLoaderConfiguration(dispatch_batches=True)."},
    {"accelerate", Key::join, "", "Run the loop inside `with accelerator.join_uneven_inputs([model]):`."},
    {"accelerate", Key::world_size, "", "Use accelerate launch --num_processes {0}."},
    {"megatron", Key::drop_last, "", "Use MegatronPretrainingSampler(..., drop_last={1})."},
    {"megatron", Key::batch_size, "", "Pass --micro-batch-size {0}, and scale --global-batch-size with it."},
    {"megatron", Key::num_workers, "", "Pass --num-workers {0}."},
    {"megatron", Key::world_size, "", "Launch with a data-parallel size of {0}."},
    {"mosaic-streaming", Key::batch_size, "", "Pass batch_size={0} to both StreamingDataset and DataLoader."},
    {"merlin", Key::drop_last, "", "Use Loader(dataset, ..., drop_last={1})."},
    {"merlin", Key::batch_size, "", "Use Loader(dataset, batch_size={0})."},
    {"merlin", Key::world_size, "", "Launch {0} ranks, with Loader(dataset, ..., global_size={0})."},
    {"nemo-tarred", Key::variant, "scatter", "Set shard_strategy: scatter in train_ds, with NeMo from pull request 4553 on."},
    {"nemo-tarred", Key::variant, "scatter-total-len", "Set shard_strategy: scatter in train_ds, with NeMo before pull request 4553."},
    {"nemo-tarred", Key::variant, "replicate", "Set shard_strategy: replicate in train_ds."},
    {"nemo-tarred", Key::drop_last, "", "Set drop_last: {0} in the dataset's config."},
    {"nemo-tarred", Key::batch_size, "", "Set batch_size: {0} in the dataset's config."},
    {"nemo-tarred", Key::num_workers, "", "Set num_workers: {0} in the dataset's config."},
    {"nemo-tarred", Key::limit_batches, "", "Set trainer.limit_{2}_batches={0}."},
    {"nemo-tarred", Key::world_size, "", "Make trainer.devices times trainer.num_nodes {0}."},
    {"qlora-pipe", Key::variant, "pad", "Use qlora-pipe from commit 20aeadd on, which pads the last global batch."},
    {"qlora-pipe", Key::variant, "drop", "Use the DistributedBatchSamper of commit 769e177."},
    {"qlora-pipe", Key::variant, "keep-if-empty", "Use the DistributedBatchSamper of commit c99c882, with a token budget."},
    {"qlora-pipe", Key::drop_last, "", "Use DistributedBatchSamper(..., drop_last={1})."},
    {"qlora-pipe", Key::batch_size, "", "Set train_micro_batch_size_per_gpu to {0} in the DeepSpeed config."},
    {"qlora-pipe", Key::world_size, "", "Launch with a data-parallel size of {0}."},
    {"", Key::drop_last, "", "Use DataLoader(..., drop_last={1})."},
    {"", Key::batch_size, "", "Use DataLoader(..., batch_size={0})."},
    {"", Key::num_workers, "", "Use DataLoader(..., num_workers={0})."},
    {"", Key::world_size, "", "Launch {0} ranks in all (for torchrun, --nnodes times --nproc-per-node)."},
    {"", Key::join, "", "Run the loop inside `with Join([ddp_model]):`, from torch.distributed.algorithms.join."},
    {"", Key::limit_batches, "", "Stop each pass on every rank with islice(loader, {0}), or Lightning's Trainer(limit_{2}_batches={0})."},
    {"", Key::declared_steps, "", "Tell the trainer and its learning-rate schedule that a pass has {0} batches."},
});
// clang-format on

std::string value_words(const Scenario& scenario, Key key) {
  const Value value = info(key).write(scenario);
  return value.as_text() != nullptr ? *value.as_text() : to_json(value);
}

/// The changes that the user has to make. The others only keep the scenario true of the same job.
KeySet real_changes(const Job& before, const Remedy& remedy) {
  KeySet keys = (remedy.changed & remedy.scenario.given) - KeySet{Key::pipeline, Key::epochs};
  if (remedy.scenario.world_size == before.shape().world_size) keys.erase(Key::world_size);
  if (before.scenario().rows.empty()) keys.erase(Key::rows);
  return keys;
}

std::string reshard_words(const Job& before, const std::vector<Count>& rows) {
  const auto [least, most] = std::ranges::minmax(rows);
  if (before.strategy().joins_files) return "Read all the rows as one table.";
  const std::string sizes =
      least == most
          ? counted(most, "row")
          : fmt::format("{} or {} rows, the larger ones {}", number(least), number(most),
                        std::ranges::is_sorted(rows, std::greater()) ? "first" : "evenly spread");
  const std::string_view strategy = before.strategy().name;
  return fmt::format("Write the data again as {} of {}{}.",
                     counted(std::ssize(rows), strategy == "merlin" ? "partition" : "file"), sizes,
                     strategy == "webdataset" && least == most
                         ? fmt::format(": ShardWriter(pattern, maxcount={})", most)
                         : "");
}

std::string spelled(const Job& before, const Scenario& after, Key key) {
  if (key == Key::rows) return reshard_words(before, after.rows);
  const std::string value = value_words(after, key);
  // The reference planner is TorchEasyRec's.
  const std::string_view library =
      after.strategy == "reference" ? std::string_view("tzrec") : after.strategy;
  constexpr auto kStages = names("train", "val", "predict");
  for (const Spelling& spelling : kSpellings) {
    if (spelling.key != key || !library.starts_with(spelling.strategy)) continue;
    if (!spelling.value.empty() && spelling.value != value) continue;
    return fmt::format(fmt::runtime(spelling.words), value, capitalised(value),
                       kStages[static_cast<std::size_t>(after.mode)]);
  }
  if (key == Key::variant) return fmt::format("Use {}.", Job(after).variant().about);
  return fmt::format("Set {} to {}.", info(key).name, value);
}

}  // namespace

std::string change_words(const Job& before, const Remedy& remedy) {
  std::vector<std::string> parts;
  for (const Key key : real_changes(before, remedy)) {
    parts.push_back(
        key == Key::rows
            ? fmt::format("reshard into {}", counted(std::ssize(remedy.scenario.rows), "source"))
            : fmt::format("{} {}", info(key).name, value_words(remedy.scenario, key)));
  }
  return listed(parts);
}

std::vector<std::string> library_words(const Job& before, const Remedy& remedy) {
  std::vector<std::string> sentences;
  for (const Key key : real_changes(before, remedy))
    sentences.push_back(spelled(before, remedy.scenario, key));
  return sentences;
}

}  // namespace lockstep
