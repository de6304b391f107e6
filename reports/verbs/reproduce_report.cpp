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

std::string batches_setting(const explore::Loop& loop) {
  std::string text =
      "# For each epoch and rank, batches as (rows, count). The last epoch listed repeats.\n"
      "BATCHES = [\n";
  for (const JobBatches& ranks : loop.scenario.batches_by_epoch) {
    text += "    [\n";
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      std::vector<std::string> runs;
      for (const BatchRun& run : ranks[rank])
        runs.push_back(format("({}, {})", run.size, run.count));
      text +=
          format("        [{}],  # rank {} of the job\n", fmt::join(runs, ", "), loop.ranks[rank]);
    }
    text += "    ],\n";
  }
  return text + "]\n";
}

std::string origin_comment(const Job& job, const explore::Reproduction& reproduction) {
  const Count ranks = job.shape().world_size;
  const Count kept = std::ssize(reproduction.loop.ranks);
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
  const explore::Loop& loop = reproduction.loop;
  const Scenario& scenario = loop.scenario;
  std::string text = origin_comment(job, reproduction);
  const auto set = [&](std::string_view name, const auto& value) {
    text += format("{} = {}\n", name, value);
  };
  set("PREDICTED", json_string(name_of(reproduction.outcome)));
  set("VERDICT",
      json_string(headline(reproduction.judgement, job.scenario(), "nothing goes wrong")));
  text += "\n" + batches_setting(loop);
  set("LOADER_ERROR", json_string(loop.loader_error));
  set("STALLED_RANKS", format("[{}]\n", fmt::join(loop.stalled, ", ")));
  set("MODE", json_string(name_of(scenario.mode)));
  set("EPOCHS", scenario.epochs);
  set("EPOCH_END", json_string(name_of(scenario.epoch_end)));
  set("MAX_STEPS", scenario.max_steps ? std::to_string(*scenario.max_steps) : "None");
  set("GRAD_ACCUM", scenario.grad_accum);
  set("FLUSH_ACCUM", python_bool(scenario.flush_accum));
  set("NO_SYNC", python_bool(scenario.sync == Sync::step));
  set("JOIN", python_bool(scenario.joins()));
  set("BATCH_NORM", python_bool(scenario.batch_norm));
  set("NEEDS_ROWS", scenario.needs_rows);
  set("BROADCAST_BUFFERS", python_bool(scenario.syncs_buffers()));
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
                json.field("ranks", reproduction.loop.ranks);
                json.field("script", script(job, reproduction));
                write_scenario(json, job.scenario());
              },
          .is_script = true};
}

}  // namespace lockstep::reports
