#include "reports/messages/assumptions.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"
#include "sim/model/datasets/formats.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;

std::string loader_words(const Job& job) {
  const Strategy& strategy = job.strategy();
  const Variant& variant = job.variant();
  if (variant.name.empty())
    return format("{} ({}): {}", strategy.name, strategy.library, strategy.call);
  return format("{} ({}), variant {}: {}", strategy.name, strategy.library, variant.name,
                variant.about);
}

std::string shape_words(const Job& job) {
  const JobShape& shape = job.shape();
  const std::string dropped = shape.drop_last ? ", drop_last"
                              : shape.min_batch_size > 0
                                  ? format(", min_batch_size {}", shape.min_batch_size)
                                  : "";
  return format("{} of {}, batches of {}{}; {} {}", counted(shape.world_size, "rank"),
                counted(shape.num_workers, "worker"), number(shape.batch_size), dropped,
                counted(job.sources(), "source") + ",",
                job.draws_at_random() ? "drawn at random"
                : job.is_mix()        ? "mixed by weight"
                : job.shuffles()      ? "shuffled"
                                      : "in the order given");
}

std::string model_words(const Job& job) {
  const Scenario& scenario = job.scenario();
  const Loop& loop = job.loop();
  const KeySet keys = loop.wrapper->keys;
  std::vector<std::string> parts{
      format("{} ({})", name_of(scenario.wrapper), loop.wrapper->library)};
  if (keys.contains(Key::reshard_after_forward))
    parts.emplace_back(loop.reshards ? "reshards after forward" : "does not reshard after forward");
  if (keys.contains(Key::broadcast_buffers))
    parts.emplace_back(loop.syncs_buffers ? "broadcasts buffers"
                                          : "no buffer of any kind is broadcast");
  if (!loop.trains) return format("{}", fmt::join(parts, "; "));
  if (keys.contains(Key::find_unused_parameters) && loop.finds_unused)
    parts.emplace_back("find_unused_parameters");
  parts.emplace_back(scenario.sync_batch_norm ? "SyncBatchNorm"
                     : scenario.batch_norm    ? "BatchNorm"
                                              : "no BatchNorm");
  if (scenario.needs_rows > 1)
    parts.push_back(format("needs {}", counted(scenario.needs_rows, "row")));
  return format("{}", fmt::join(parts, "; "));
}

std::string batch_words(const Loop& loop) {
  if (loop.trains)
    return loop.skips_syncs ? "gradients sync on each optimizer step (no_sync)"
                            : "gradients sync on every batch";
  if (loop.each_batch.contains(Activity::gather)) return "one gather on every batch";
  return loop.each_batch.contains(Activity::metrics) ? "one collective on every batch"
                                                     : "the loop gathers nothing between batches";
}

std::string session_words(const Scenario& scenario) {
  if (!scenario.session_ttl_s) return "never expires: give session_ttl_s";
  return format("lives {} s; {}", *scenario.session_ttl_s,
                scenario.session_refresh_s
                    ? format("rank 0 renews its own every {} s", *scenario.session_refresh_s)
                    : "none is renewed");
}

/// Paths with a data file's extension come first, because skipping those matters most.
std::string paths_words(std::string_view lead, std::vector<std::string> paths) {
  constexpr std::size_t kMostNamed = 12;
  if (paths.empty()) return "";
  std::ranges::stable_partition(
      paths, [](const std::string& path) { return format_by_name(path) != DataFormat::unknown; });
  if (paths.size() > kMostNamed) {
    paths[kMostNamed - 1] = format("{} more", paths.size() - kMostNamed + 1);
    paths.resize(kMostNamed);
  }
  return format("{}: {}", lead, printable(listed(paths)));
}

}  // namespace

std::string passed_over_words(const std::vector<std::string>& paths) {
  return paths_words("passed over as no data", paths);
}

std::string not_read_words(const std::vector<std::string>& paths) {
  return paths_words("not read, since only .toml, .json and .jsonl files that are not hidden are",
                     paths);
}

std::string grouped_rows_words(const Scenario& scenario) {
  if (!scenario.data_notes.rows_look_like_one_number) return "";
  return format("--rows {} was taken as {} sources. For one source, write --rows {}",
                fmt::join(scenario.rows, ","), scenario.rows.size(), fmt::join(scenario.rows, ""));
}

Assumptions with_data_notes(Assumptions assumed, const Scenario& scenario) {
  std::vector<std::string> begin_empty;
  for (const DataFile& file : scenario.files) {
    if (file.begins_empty) begin_empty.push_back(file.path);
  }
  std::vector<std::string> notes{
      passed_over_words(scenario.data_notes.passed_over),
      paths_words("`datasets` raises on a file that begins empty", begin_empty)};
  const std::string& column = scenario.data_notes.rows_column;
  if (!column.empty() && column != "rows")
    notes.push_back("the rows are the manifest's " + in_quotes(column));
  std::erase(notes, "");
  if (!notes.empty()) assumed.push_back({"data", format("{}", fmt::join(notes, "; "))});
  return assumed;
}

std::string loop_words(const Scenario& scenario) {
  const Loop loop(scenario);
  std::vector<std::string> parts;
  if (scenario.trainer != TrainerId::plain)
    parts.push_back(format("{} ({})", name_of(scenario.trainer), loop.trainer->library));
  parts.push_back(format("{}: {}", name_of(scenario.mode), batch_words(loop)));
  if (loop.each_batch.contains(Activity::own))
    parts.emplace_back("a collective of its own on every batch");
  if (loop.trains && loop.grad_accum > 1) {
    parts.push_back(format("{} to an optimizer step{}", counted(loop.grad_accum, "batch"),
                           loop.flushes ? ", flushed at the end" : ""));
  }
  if (loop.trains && scenario.trainer == TrainerId::plain)
    parts.emplace_back(scenario.join ? "inside Join" : "no Join");
  if (scenario.stop_together) {
    parts.emplace_back(scenario.depends_on_data()
                           ? "all ranks stop with the first, and their shards are alike in what is "
                             "kept and what it costs"
                           : "all ranks stop with the first");
  }
  if (scenario.mode == Mode::eval && !loop.after_batches.empty())
    parts.emplace_back("metrics are reduced at the end (sync_dist)");
  if (loop.stops_at_length) parts.emplace_back("stops at the loader's length, if it has one");
  if (const auto& limit = scenario.limit_batches) {
    parts.push_back(format("stops after {}", limit->share
                                                 ? percent(*limit->share) + " of its batches"
                                                 : counted(limit->batches, "batch")));
  }
  if (loop.epochs > 1)
    parts.push_back(loop.goes_round() ? "goes round the data" : counted(loop.epochs, "epoch"));
  if (scenario.epoch_end != EpochEnd::none)
    parts.push_back(format("{} after each epoch", name_of(scenario.epoch_end)));
  if (scenario.max_steps)
    parts.push_back(format("at most {}", counted(*scenario.max_steps, "optimizer step")));
  return format("{}", fmt::join(parts, "; "));
}

Assumptions assumptions(const Job& job) {
  std::string loop = loop_words(job.scenario());
  if (job.pipeline()) loop += "; a pipeline, with sequences padded alike";
  std::string loader = loader_words(job);
  for (const std::string_view assumes : {job.strategy().assumes, job.variant().assumes}) {
    if (!assumes.empty()) loader += format("; {}", assumes);
  }
  const Scenario& scenario = job.scenario();
  Assumptions assumed{
      {"loader", loader}, {"shape", shape_words(job)}, {"loop", loop}, {"model", model_words(job)}};
  if (job.is_mix()) {
    assumed.push_back({"mix",
                       "rows are numbered here source after source, though the loader "
                       "spreads each source through the epoch"});
  }
  if (!scenario.restarts.empty() || scenario.faults) {
    assumed.push_back(
        {"resume", format("rule {}, with a checkpoint every {}", name_of(job.checkpoint_rule()),
                          scenario.checkpoint_every == 1
                              ? "optimizer step"
                              : counted(scenario.checkpoint_every, "optimizer step"))});
  }
  if (scenario.has_sessions()) assumed.push_back({"session", session_words(scenario)});
  return with_data_notes(std::move(assumed), scenario);
}

}  // namespace lockstep::reports
