#include "reports/verbs/reproduce_report.hpp"

#include <fmt/format.h>

#include <iterator>

#include "reports/verbs/sections.hpp"
#include "sim/base/json.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;

const char* python_bool(bool flag) { return flag ? "True" : "False"; }

std::string batches_setting(const explore::SmallJob& small) {
  std::string text =
      "# For each epoch and rank, batches as (rows, count). The last epoch listed repeats.\n"
      "BATCHES = [\n";
  for (const JobBatches& ranks : small.scenario.batches_by_epoch) {
    text += "    [\n";
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      std::vector<std::string> runs;
      for (const BatchRun& run : ranks[rank])
        runs.push_back(format("({}, {})", run.size, run.count));
      text +=
          format("        [{}],  # rank {} of the job\n", fmt::join(runs, ", "), small.ranks[rank]);
    }
    text += "    ],\n";
  }
  return text + "]\n";
}

/// Writes a phase's calls as the items of a Python list, in which a phase that repeats is
/// multiplied.
std::string calls_text(const Trace& trace, std::size_t phase) {
  std::vector<std::string> parts;
  for (std::size_t node = phase + 1; node < trace.nodes[phase].end; node = trace.nodes[node].end) {
    const Call& call = trace.nodes[node].call;
    if (!trace.is_leaf(node)) {
      const Count times = trace.nodes[node].times;
      parts.push_back(times == 1 ? calls_text(trace, node)
                                 : format("*[{}] * {}", calls_text(trace, node), times));
    } else {
      parts.push_back(call.rows > 0 ? format("\"{} of {} rows\"", name_of(call.what), call.rows)
                                    : json_string(name_of(call.what)));
    }
  }
  return format("{}", fmt::join(parts, ", "));
}

/// The script runs a plain DDP loop for real, and replays the collectives of any other.
std::string traces_setting(const explore::SmallJob& small) {
  const Scenario& scenario = small.scenario;
  const Loop loop(scenario);
  const Calls usual = scenario.mode == Mode::eval ? Calls{Activity::metrics} : Calls{};
  const bool is_plain_ddp = scenario.trainer == TrainerId::plain &&
                            scenario.wrapper == WrapperId::ddp && loop.each_batch == usual &&
                            (loop.trains || !loop.syncs_buffers);
  const std::optional<Job> job = explore::as_job(small);
  if (is_plain_ddp || !job) return "TRACES = []\n";
  std::string text = format(
      "# Each rank's calls under trainer {} and wrapper {}. The script replays them.\nTRACES = [\n",
      name_of(scenario.trainer), name_of(scenario.wrapper));
  for (Count rank = 0; rank < job->shape().world_size; ++rank)
    text += format("    [{}],\n", calls_text(explore::trace_of(*job, rank), 0));
  return text + "]\n";
}

std::string origin_comment(const Job& job, const explore::Reproduction& reproduction) {
  const Count ranks = job.shape().world_size;
  const Count kept = std::ssize(reproduction.small.ranks);
  std::string text = format("The job reads {} with {} on {}.", counted(job.total_rows(), "row"),
                            job.strategy().name, counted(ranks, "rank"));
  if (kept < ranks) text += format(" Here are {} that decide how it ends.", kept);
  if (reproduction.shortened) text += " Steps in which nothing happens are left out.";
  text += " The script shows how the loop ends, not which rows it reads.";
  const std::string wrapped = paragraph("  ", text);
  std::string comment;
  for (const std::string_view line : split(trimmed(wrapped), '\n'))
    comment += format("# {}\n", trimmed(line));
  return comment;
}

/// User text enters the script only as a JSON string, which Python cannot mistake for code.
std::string settings(const Job& job, const explore::Reproduction& reproduction) {
  constexpr double kLongestWait = 10;
  const explore::SmallJob& small = reproduction.small;
  const Scenario& scenario = small.scenario;
  std::string text = origin_comment(job, reproduction);
  const auto set = [&](std::string_view name, const auto& value) {
    text += format("{} = {}\n", name, value);
  };
  set("PREDICTED", json_string(name_of(reproduction.outcome)));
  set("VERDICT",
      json_string(headline(reproduction.judgement, job.scenario(), "nothing goes wrong")));
  text += "\n" + batches_setting(small) + traces_setting(small);
  const Loop loop(scenario);
  set("LOADER_ERROR", json_string(small.loader_error));
  set("STALLED_RANKS", format("[{}]\n", fmt::join(small.stalled, ", ")));
  set("MODE", json_string(name_of(scenario.mode)));
  set("EPOCHS", scenario.epochs);
  set("EPOCH_END", json_string(name_of(scenario.epoch_end)));
  set("MAX_STEPS", scenario.max_steps ? std::to_string(*scenario.max_steps) : "None");
  set("GRAD_ACCUM", scenario.grad_accum);
  set("FLUSH_ACCUM", python_bool(scenario.flush_accum));
  set("NO_SYNC", python_bool(scenario.sync == Sync::step));
  set("JOIN", python_bool(loop.joins));
  set("BATCH_NORM", python_bool(scenario.batch_norm));
  set("NEEDS_ROWS", scenario.needs_rows);
  set("SMALLEST_BATCH", loop.trains ? scenario.smallest_batch() : 0);
  set("BROADCAST_BUFFERS", python_bool(loop.syncs_buffers));
  set("FIND_UNUSED_PARAMETERS", python_bool(loop.finds_unused));
  set("TIMEOUT_S", std::clamp(job.scenario().timeout_s, 1.0, kLongestWait));
  return text;
}

std::string script(const Job& job, const explore::Reproduction& reproduction) {
  constexpr std::string_view kMark = "# SETTINGS\n";
  std::string text(script_templates().front().text);
  return text.replace(text.find(kMark), kMark.size(), settings(job, reproduction));
}

}  // namespace

Report reproduce_report(const Job& job, const explore::Reproduction& reproduction) {
  return {.text = [&] { return script(job, reproduction); },
          .json =
              [&](JsonWriter& json) {
                write_judgement(json, reproduction.judgement, job.scenario());
                json.field("outcome", name_of(reproduction.outcome));
                json.field("ranks", reproduction.small.ranks);
                json.field("script", script(job, reproduction));
                write_scenario(json, job.scenario());
              },
          .is_script = true};
}

}  // namespace lockstep::reports
