#include "sim/explain/explain.hpp"

#include <fstream>

#include "commands/command.hpp"
#include "reports/verbs/explain_report.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/explain/dumps/dump.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::commands {
namespace {

/// Dumps and logs may be JSON too, so a scenario in JSON is known by its `strategy`.
bool is_scenario_file(const std::string& path) {
  if (path.ends_with(".toml")) return true;
  if (!path.ends_with(".json")) return false;
  std::string head(kWindowBytes, '\0');
  head.resize(std::ifstream(path).read(head.data(), std::ssize(head)).gcount());
  return head.find("\"strategy\"") != head.npos && !explain::looks_like_dump(head);
}

/// Takes the scenario's file out of the paths. A world size alone is no scenario.
std::optional<Scenario> take_scenario(Request& request) {
  std::optional<Document> only;
  std::erase_if(request.files, [&](const std::string& path) {
    if (!is_scenario_file(path)) return false;
    for_each_document(path, [&](Document& document) {
      if (only) bad_input("explain takes one scenario, and {} has a second", printable(path));
      only = std::move(document);
    });
    return true;
  });
  if (!only && (request.scenario.given & KeySet{Key::world_size}) == request.scenario.given)
    return std::nullopt;
  if (!only) only = Document{.value = Value(Object{})};
  return ScenarioReader(request.scenario).read(*only, request.host.progress("file"));
}

Answer answer_explain(Request& request) {
  std::optional<Scenario> scenario = take_scenario(request);
  if (request.files.empty())
    bad_input("explain needs the job's logs or dumps: `lockstep explain slurm-4411.out`");
  const Scenario& keys = scenario ? *scenario : request.scenario;
  const bool has_world_size = keys.given.contains(Key::world_size);
  Answer answer;
  const explain::Explanation& explanation = answer.keep(explain::explain_files(
      request.files, has_world_size ? keys.world_size : 0, request.host.progress("file")));
  answer.status = status_of(explanation.verdict());
  if (!scenario) {
    answer.report = reports::explain_report(explanation);
    return answer;
  }
  if (!has_world_size && explanation.main_attempt().world_size == 0)
    bad_input("the input does not show how many ranks the job had: give --world-size");
  if (!has_world_size)
    scenario->set(Key::world_size).world_size = explanation.main_attempt().world_size;
  const Job& job = answer.keep(Job(std::move(*scenario)));
  const Policy policy = request.options.policy();
  const Judgement& checked = answer.keep(check::check_job(job, policy)).judgement;
  const explain::Prediction prediction = explain::compare(explanation.main_attempt(), checked);
  explore::Advice advice;
  if (prediction.finding != nullptr) advice = explore::advise(job, policy, explore::Effort::brief);
  answer.report = reports::explain_report(
      explanation, &answer.keep(reports::CheckedJob{job, prediction, std::move(advice)}));
  return answer;
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Name the rank that caused a hang, from the dead job's logs and dumps",
          .example = "lockstep explain slurm-4411.out",
          .paths = Command::Paths::logs,
          .subjects = {Subject::job},
          .run = answer_explain};
}

}  // namespace lockstep::commands
