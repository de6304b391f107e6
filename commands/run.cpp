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

referee::ScriptJob job_of(const Request& request) {
  const Options& options = request.options;
  referee::ScriptJob job = script_job_of(options);
  job.command = request.files;
  if (options.flag("module")) job.command.insert(job.command.begin(), "-m");
  job.logs = options.word("logs").value_or("");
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
      referee::Rehearser().run(job, request.host.progress("optimizer step"), interrupted));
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
  return {.name = "run",
          .summary = "Run a training job on all its ranks, on CPU, and name what goes wrong",
          .example =
              "lockstep run train.py --config job.yaml\n"
              "  lockstep run torchrun --nproc-per-node 8 train.py\n"
              "  lockstep run job.sbatch\n\n"
              "Before a script, each flag of torchrun is accepted too.",
          .paths = Command::Paths::script,
          .options = with_script_options(
              {{.name = "module", .help = "The script is the name of a module, as for -m"},
               {"save_scenario", Kind::word, "FILE",
                "Save the job's loader, shape and loop as a .toml file for `lockstep check`"},
               {"logs", Kind::word, "DIR", "Keep each rank's output there"},
               {"allow", Kind::findings, "ID", "Lower a finding to a warning"},
               {"deny", Kind::findings, "ID", "Raise a finding to an error"}},
              /*has_scenario_keys=*/false),
          .run = answer_run};
}

}  // namespace lockstep::commands
