#include "commands/command.hpp"
#include "commands/output_file.hpp"
#include "commands/script_options.hpp"
#include "reports/verbs/script_report.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/referee/rehearsal.hpp"
#include "sim/referee/seen_scenario.hpp"

namespace lockstep::commands {
namespace {

using Kind = Option::Kind;

void set_shape(const Options& options, referee::ScriptJob& job) {
  const auto on_a_node = options.whole("nproc_per_node");
  const Count usual =
      on_a_node || job.nodes > 1 ? on_a_node.value_or(1) * job.nodes : job.world_size;
  job.world_size = options.whole("world_size").value_or(usual);
  if (!on_a_node || job.world_size == usual) return;
  if (options.whole("nnodes") || job.world_size % *on_a_node != 0)
    bad_input("a world size of {} does not fit {} ranks on each node", job.world_size, *on_a_node);
  job.nodes = job.world_size / *on_a_node;
}

referee::ScriptJob job_of(const Request& request) {
  const Options& options = request.options;
  referee::ScriptJob job = script_job_of(options);
  if (!request.files.empty()) {
    job.script = request.files.front();
    job.args.assign(request.files.begin() + 1, request.files.end());
  }
  job.is_module = options.flag("module");
  set_shape(options, job);
  job.restarts = referee::parse_restarts(options.word("restarts").value_or("[]"));
  job.max_steps = options.whole("max_steps");
  job.seed = options.whole("seed").value_or(0);
  job.logs = options.word("logs").value_or("");
  job.max_unread = options.whole("max_unread");
  job.max_repeated = options.whole("max_repeated");
  job.wants_scenario = options.word("save_scenario").has_value();
  referee::validate(job);
  return job;
}

Answer answer_run(Request& request) {
  const referee::ScriptJob job = job_of(request);
  const std::string path = request.options.word("save_scenario").value_or("");
  std::optional<OutputFile> scenario_file;
  if (job.wants_scenario) {
    if (!path.ends_with(".toml"))
      bad_input("--save-scenario needs a .toml file, not {}", in_quotes(path));
    scenario_file.emplace(path);
  }
  for (const std::string& word : request.files) {
    require_not_output(word);
    require_not_output(word.substr(word.find('=') + 1));
  }
  Answer answer;
  const std::atomic<bool>* interrupted = request.host.catch_interrupts();
  const referee::ScriptResult& result = answer.keep(
      referee::Rehearser(job).run(job, request.host.progress("optimizer step"), interrupted));
  if (result.scenario) {
    scenario_file->write(referee::scenario_file(*result.scenario));
    scenario_file->commit();
  }
  answer.report = reports::script_report(result, path);
  answer.status = status_of(result.judgement.verdict());
  return answer;
}

}  // namespace

Command run_command() {
  constexpr Count kMost = referee::kMostScriptRanks;
  return {
      .name = "run",
      .summary = "Run a training script on all its ranks, on CPU, and name what goes wrong",
      .example = "lockstep run --nproc-per-node 4 train.py --config tiny.yaml",
      .paths = Command::Paths::script,
      .options = with_script_options(
          {{"world_size", Kind::whole, "N", "Ranks (default: 2)", 1, kMost},
           {"nproc_per_node", Kind::whole, "N", "Ranks on each node, as for torchrun", 1, kMost},
           {.name = "standalone", .help = "Ignored, so that a torchrun command works as it is"},
           {.name = "module", .help = "The script is the name of a module, as for -m"},
           {"restarts", Kind::word, "JSON",
            R"(Kill and resume: [{"after_steps":N}], each with any of world_size and args)"},
           {"max_steps", Kind::whole, "N", "Stop all ranks after so many optimizer steps", 1},
           {"save_scenario", Kind::word, "FILE",
            "Save the job's loader, shape and loop as a .toml file for `lockstep check`"},
           {"logs", Kind::word, "DIR", "Keep each rank's output there"},
           {"seed", Kind::whole, "N", "Picks the random numbers of a script that sets no seed"},
           {"max_unread", Kind::whole, "N",
            "Rows that an epoch may lose (default: about one optimizer step, or 1%, in training)"},
           {"max_repeated", Kind::whole, "N", "Rows that an epoch may repeat (default: as many)"},
           {"allow", Kind::findings, "ID", "Lower a finding to a warning"},
           {"deny", Kind::findings, "ID", "Raise a finding to an error"}}),
      .run = answer_run};
}

}  // namespace lockstep::commands
