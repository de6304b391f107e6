#include "commands/gate_programs.hpp"

#include <filesystem>

#include "commands/script_options.hpp"
#include "fuzz/campaign.hpp"
#include "fuzz/replay.hpp"
#include "reports/messages/words.hpp"
#include "reports/verbs/fuzz_report.hpp"
#include "reports/verbs/script_report.hpp"
#include "sim/base/output_guard.hpp"
#include "sim/base/text.hpp"
#include "sim/explore/scripts/script_command.hpp"
#include "sim/model/scenario/reading.hpp"
#include "sim/referee/script_settings.hpp"

namespace lockstep::commands {
namespace {

/// Where the program starts: the file's own folder, or `folder` from there.
std::string folder_of(const Document& document) {
  const Value* given = document.value.find("folder");
  const auto folder = std::filesystem::absolute(document.folder.empty() ? "." : document.folder) /
                      (given != nullptr ? text_of(*given, "folder") : ".");
  std::error_code missing;
  if (!std::filesystem::is_directory(folder, missing))
    bad_input("there is no folder {}", in_quotes(folder.native()));
  return std::filesystem::canonical(folder);
}

}  // namespace

bool is_program_key(std::string_view key) {
  constexpr auto kKeys = names("command", "folder", "waive", "promises", "at");
  return std::ranges::count(kKeys, key) > 0 || referee::find_script_setting(key) != nullptr;
}

std::string program_of(const Document& document) {
  const Value* run = document.value.find("run");
  const std::string* name = run != nullptr ? run->as_text() : nullptr;
  return name != nullptr && (*name == "script" || *name == "subject") ? *name : "";
}

void GatePrograms::run(const Document& document, GateCase& gate) {
  if (document.value.find("command") == nullptr) {
    if (gate.program == "script")
      bad_input(R"(a script's case needs a command, such as command = "train.py --tiny")");
    gate.problem =
        "its subject is a Python function, which gate cannot call: give lockstep.fuzz this corpus";
  } else if (!request_.options.flag("run_commands")) {
    gate.problem = "it starts a program, which gate does only with --run-commands";
  } else if (gate.program == "script") {
    run_script(document, gate);
  } else {
    run_subject(document, gate);
  }
}

void GatePrograms::run_script(const Document& document, GateCase& gate) {
  const Value& file = document.value;
  if (const KeySet others = flags_.given - KeySet{Key::world_size}; !others.empty())
    bad_input("{} is not a setting of a script. Put it in the command", info(*others.begin()).name);
  referee::ScriptJob job = script_job_of(request_.options);
  explore::set_command(job, text_of(*file.find("command"), "command"));
  job.folder = folder_of(document);
  for (const std::string& word : job.command)
    require_not_output(std::filesystem::path(job.folder) / word);
  job.policy = gate.policy;
  for (const referee::ScriptSetting& setting : referee::script_settings()) {
    // A flag wins over the file.
    if (const Value* given = file.find(setting.name);
        given != nullptr && request_.options.value(setting.name).is_null())
      setting.read(job, *given, setting.name);
  }
  if (!flags_.given.empty()) job.world_size = flags_.world_size;
  referee::validate(job);

  const referee::ScriptResult result =
      rehearser_.run(job, request_.host.progress("optimizer step"), stop_);
  throw_if_stopped(stop_);
  gate.judgement = result.judgement;
  const reports::Report report = reports::script_report(result, "");
  gate.report = report.text();
  gate.annotations = report.cases().front().annotations;
  JsonWriter json;
  json.object([&] { report.json(json); });
  gate.result = json.take();
}

void GatePrograms::run_subject(const Document& document, GateCase& gate) const {
  const Value& file = document.value;
  gate.scenario = read_keys(document);
  fuzz::FuzzGoal goal{.fixed = gate.scenario,
                      .subject = text_of(*file.find("command"), "command"),
                      .subject_folder = folder_of(document)};
  goal.every_promise =
      file.find("promises") != nullptr && flag_of(*file.find("promises"), "promises");
  if (const Value* waived = file.find("waive");
      waived != nullptr && waived->as_array() != nullptr) {
    for (const Value& name : *waived->as_array())
      goal.waived.insert(named<Promise>("promise", text_of(name, "waive")));
  }
  const fuzz::CampaignResult result = fuzz::run_campaign(goal, {.replay = true, .stop = stop_});
  throw_if_stopped(stop_);
  if (result.failures.empty()) return;
  std::vector<std::string> ids;
  ids.reserve(result.failures.size());
  for (const fuzz::Failure& failure : result.failures) ids.push_back(failure.id);
  gate.problem = "the subject still fails: " + reports::listed(ids);
  gate.report = reports::fuzz_report(goal, result, fuzz::replay_of).text();
}

}  // namespace lockstep::commands
