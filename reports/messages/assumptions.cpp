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
  return format("{} of {}, batches of {}{}; sources {}", counted(shape.world_size, "rank"),
                counted(shape.num_workers, "worker"), number(shape.batch_size), dropped,
                job.draws_at_random()           ? "drawn at random"
                : job.scenario().shuffle_shards ? "shuffled"
                                                : "in the order given");
}

std::string sync_words(Sync sync) {
  if (sync == Sync::batch) return "DDP syncs gradients on every batch";
  if (sync == Sync::step) return "DDP syncs gradients on each optimizer step (no_sync)";
  return "every batch runs collectives that Join does not cover";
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
  std::vector<std::string> parts;
  if (scenario.mode == Mode::eval) parts.emplace_back("eval: one collective on every batch");
  if (scenario.mode == Mode::predict) parts.emplace_back("predict: no collective between batches");
  if (scenario.mode == Mode::train) {
    parts.push_back("train: " + sync_words(scenario.sync));
    if (scenario.grad_accum > 1) {
      parts.push_back(format("{} to a step{}", counted(scenario.grad_accum, "batch"),
                             scenario.flush_accum ? ", flushed at the end" : ""));
    }
    parts.emplace_back(scenario.join ? "inside Join" : "no Join");
    parts.emplace_back(scenario.batch_norm ? "BatchNorm" : "no BatchNorm");
    if (scenario.needs_rows > 1)
      parts.push_back(format("the model needs {}", counted(scenario.needs_rows, "row")));
  }
  if (const auto& limit = scenario.limit_batches) {
    parts.push_back(format("stops after {}", limit->share ? percent(*limit->share) + " of its steps"
                                                          : counted(limit->batches, "batch")));
  }
  if (scenario.epochs > 1) parts.push_back(counted(scenario.epochs, "epoch"));
  if (scenario.epoch_end != EpochEnd::none)
    parts.push_back(format("{} after each epoch", name_of(scenario.epoch_end)));
  if (scenario.max_steps)
    parts.push_back(format("at most {}", counted(*scenario.max_steps, "optimizer step")));
  return format("{}", fmt::join(parts, "; "));
}

Assumptions assumptions(const Job& job) {
  std::string loop = loop_words(job.scenario());
  if (job.pipeline()) loop += "; a pipeline, with sequences padded alike";
  return with_data_notes(
      {{"loader", loader_words(job)}, {"shape", shape_words(job)}, {"loop", loop}}, job.scenario());
}

}  // namespace lockstep::reports
