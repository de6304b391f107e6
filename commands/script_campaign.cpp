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
#include "sim/base/output_guard.hpp"
#include "sim/referee/rehearsal.hpp"
#include "sim/referee/script_settings.hpp"

namespace lockstep::commands {
namespace {

constexpr Count kUsualCases = 100;
constexpr Count kShrinkTries = 80;
/// A grid of few points leaves cases over, which go to more rare events at each.
constexpr Count kMostDrawnEvents = 16;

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
         reports::message_of(finding, {}).message, finding.injected, finding.has(Fact::restart)});
  }
  if (!judgement.unknown_reasons.empty())
    outcome.unjudged = reports::message_of(*judgement.unknown_reasons.begin(), judgement).message;
  return outcome;
}

fuzz::JudgePoint make_judge(const explore::ScriptCommand& command, Count drawn_events, Count seed,
                            const std::atomic<bool>* stop) {
  return [=, &command,
          rehearser = std::make_shared<referee::Rehearser>()](const explore::Place& place) {
    referee::ScriptJob job;
    try {
      job = command.job(place);
    } catch (const InputError& error) {
      return fuzz::PointOutcome{.unjudged = error.what()};
    }
    job.drawn_events = drawn_events;
    job.draw_seed = seed;
    for (const Count index : place) job.draw_seed = job.draw_seed * 1'000'003 + index;
    return outcome_of(rehearser->run(job, {}, stop).judgement);
  };
}

std::string save(const std::string& corpus, const referee::ScriptJob& job,
                 const explore::Grid& grid, const fuzz::AxisFailure& failure) {
  const std::string about = fmt::format("{}: {}", failure.fault.id, failure.fault.message);
  return fuzz::save_gate_file(
      corpus, failure.fault.id, failure.replay, about, [&](JsonWriter& json) {
        json.field("run", "script");
        json.field("command", reports::shell_command(job.command));
        json.field("folder", fuzz::way_back_from(corpus));
        for (const referee::ScriptSetting& setting : referee::script_settings()) {
          if (const Value value = setting.write(job); !value.is_null())
            json.field(setting.name, value);
        }
        fuzz::write_policy(json, job.policy);
        reports::write_place(json.key("at"), grid, failure.place);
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
  for (const std::string& word : job.command) require_not_output(word);
  if (request.options.word("state")) job.inputs = std::make_shared<referee::InputFiles>();
  return {std::move(job), request.scenario, request.options.words("vary")};
}

Answer fuzz_script(const Request& request, fuzz::CampaignOptions options) {
  Answer answer;
  const explore::ScriptCommand& command = answer.keep(script_command_of(request));
  options.threads = explore::script_threads(options.threads);
  const Count events = std::clamp<Count>(
      options.cases.value_or(kUsualCases) / command.grid().points(), 1, kMostDrawnEvents);
  const fuzz::AxisGoal& goal = answer.keep(fuzz::AxisGoal{
      .grid = command.grid(),
      .make_judge = [&command, events, seed = request.scenario.seed,
                     stop = options.stop] { return make_judge(command, events, seed, stop); },
      .seed = request.scenario.seed,
      .usual_cases = kUsualCases,
      .shrink_tries = kShrinkTries,
      .first = options.corpus.empty() ? std::vector<explore::Place>()
                                      : fuzz::read_corpus_places(options.corpus, command.grid())});
  StateFile state(
      request, "fuzz " + to_json(to_value(request.scenario)) + named_files(command.base().command),
      command.base().inputs);
  fuzz::PointOutcomes outcomes;
  state.load(outcomes);
  options.save_work = state.saver(outcomes);
  fuzz::AxisResult result = fuzz::run_axis_campaign(goal, options, outcomes);
  state.save(outcomes);
  for (fuzz::AxisFailure& failure : result.failures) {
    const referee::ScriptJob job = referee::replay_of(
        command.job(failure.place), failure.fault.injected, failure.fault.follows_restart);
    failure.replay = reports::script_command(job);
    if (!options.corpus.empty())
      failure.saved_as = save(options.corpus, job, command.grid(), failure);
  }
  answer.status = status_of(result.verdict());
  answer.report = reports::axis_campaign_report(reports::shell_command(command.base().command),
                                                goal, answer.keep(std::move(result)));
  return answer;
}

}  // namespace lockstep::commands
