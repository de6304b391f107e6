#include "commands/script_campaign.hpp"

#include <algorithm>
#include <filesystem>

#include "commands/script_options.hpp"
#include "commands/state_file.hpp"
#include "fuzz/corpus.hpp"
#include "reports/messages/commands.hpp"
#include "reports/messages/findings.hpp"
#include "reports/messages/words.hpp"
#include "reports/verbs/axis_campaign_report.hpp"
#include "reports/verbs/sweep_report.hpp"
#include "sim/base/error.hpp"
#include "sim/base/json.hpp"
#include "sim/base/output_guard.hpp"
#include "sim/referee/rehearsal.hpp"

namespace lockstep::commands {
namespace {

constexpr Count kUsualCases = 100;
constexpr Count kShrinkTries = 80;

fuzz::PointOutcome outcome_of(const Judgement& judgement) {
  fuzz::PointOutcome outcome;
  for (const Finding& finding : judgement.findings) {
    if (finding.severity != Severity::error) continue;
    // Which rank stands where changes with the sizes, so the first line of all names the failure.
    const Site* first = nullptr;
    for (const Site& site : finding.sites) {
      if (site.line > 0 &&
          (first == nullptr || std::tie(site.file, site.line) < std::tie(first->file, first->line)))
        first = &site;
    }
    outcome.faults.push_back(
        {std::string(name_of(finding.id)),
         first != nullptr ? fmt::format("{}:{}", first->file, first->line) : "",
         reports::message_of(finding, {}).message});
  }
  if (!judgement.unknown_reasons.empty())
    outcome.unjudged = reports::message_of(*judgement.unknown_reasons.begin(), judgement).message;
  return outcome;
}

fuzz::JudgePoint make_judge(const explore::ScriptCommand& command, const std::atomic<bool>* stop) {
  return [&command, stop, rehearser = std::make_shared<referee::Rehearser>(command.base())](
             const explore::Place& place) {
    referee::ScriptJob job;
    try {
      job = command.job(place);
    } catch (const InputError& error) {
      return fuzz::PointOutcome{.unjudged = error.what()};
    }
    return outcome_of(rehearser->run(job, {}, stop).judgement);
  };
}

std::string save(const std::string& corpus, const explore::ScriptCommand& command,
                 const fuzz::AxisFailure& failure) {
  const referee::ScriptJob job = command.job(failure.place);
  const std::string words = reports::shell_command(job.command());
  const std::string restarts = referee::restarts_json(job.restarts);
  const std::string about = fmt::format("{}: {}", failure.fault.id, failure.fault.message);
  return fuzz::save_gate_file(corpus, failure.fault.id,
                              fmt::format("{} {} {}", words, job.world_size, restarts), about,
                              [&](JsonWriter& json) {
                                json.field("run", "script");
                                json.field("command", words);
                                json.field("folder", fuzz::way_back_from(corpus));
                                json.field("world_size", job.world_size);
                                if (job.nodes > 1) json.field("nnodes", job.nodes);
                                if (!job.restarts.empty())
                                  json.field("restarts", parse_json(restarts, "restarts"));
                                if (job.seed != 0) json.field("seed", job.seed);
                                json.field("max_steps", job.max_steps);
                                json.field("max_unread", job.max_unread);
                                json.field("max_repeated", job.max_repeated);
                                fuzz::write_policy(json, job.policy);
                                reports::write_place(json.key("at"), command.grid(), failure.place);
                              });
}

}  // namespace

Option run_option() {
  return {"run", Option::Kind::word, "COMMAND",
          "Run this script at each point, as `lockstep run` does. {name} is filled from the axis "
          "or the flag of that name. restart_after and new_world_size kill and resume it"};
}

explore::ScriptCommand script_command_of(const Request& request) {
  referee::ScriptJob job = script_job_of(request.options);
  explore::set_command(job, request.options.word("run").value());
  for (const std::string& word : job.command()) require_not_output(word);
  if (request.options.word("state")) job.inputs = std::make_shared<referee::InputFiles>();
  return {std::move(job), request.scenario, request.options.words("vary")};
}

Answer fuzz_script(const Request& request, fuzz::CampaignOptions options) {
  Answer answer;
  const explore::ScriptCommand& command = answer.keep(script_command_of(request));
  options.threads = explore::script_threads(options.threads);
  const fuzz::AxisGoal& goal = answer.keep(fuzz::AxisGoal{
      .grid = command.grid(),
      .make_judge = [&command, stop = options.stop] { return make_judge(command, stop); },
      .seed = request.scenario.seed,
      .usual_cases = kUsualCases,
      .shrink_tries = kShrinkTries,
      .first = options.corpus.empty() ? std::vector<explore::Place>()
                                      : fuzz::read_corpus_places(options.corpus, command.grid())});
  StateFile state(
      request,
      "fuzz " + to_json(to_value(request.scenario)) + named_files(command.base().command()),
      command.base().inputs);
  fuzz::PointOutcomes outcomes;
  state.load(outcomes);
  options.save_work = state.saver(outcomes);
  fuzz::AxisResult result = fuzz::run_axis_campaign(goal, options, outcomes);
  state.save(outcomes);
  for (fuzz::AxisFailure& failure : result.failures) {
    failure.replay = reports::script_command(command.job(failure.place));
    if (!options.corpus.empty()) failure.saved_as = save(options.corpus, command, failure);
  }
  answer.status = status_of(result.verdict());
  answer.report = reports::axis_campaign_report(reports::shell_command(command.base().command()),
                                                goal, answer.keep(std::move(result)));
  return answer;
}

}  // namespace lockstep::commands
