#include "commands/command.hpp"
#include "commands/script_campaign.hpp"
#include "commands/script_options.hpp"
#include "commands/state_file.hpp"
#include "fuzz/replay.hpp"
#include "reports/verbs/fuzz_report.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/model/findings/policy.hpp"

namespace lockstep::commands {
namespace {

fuzz::FuzzGoal goal_of(Request& request) {
  const Options& options = request.options;
  fuzz::FuzzGoal goal{.fixed = std::move(request.scenario),
                      .mutant = options.word("mutant").value_or(""),
                      .subject = options.word("subject").value_or(""),
                      .make_planner = request.host.make_planner,
                      .every_promise = options.flag("promises"),
                      .of_rings = options.flag("ring"),
                      .bounds = options.words("vary")};
  if (options.word("subject") && trimmed(goal.subject).empty())
    bad_input("--subject needs a command");
  goal.subject_timeout_s = options.seconds("subject_timeout").value_or(goal.subject_timeout_s);
  if (const auto id = options.word("find")) {
    goal.find = named<FindingId>("finding", *id);
    if (family_of(*goal.find) == Family::script)
      bad_input("only a real script can have {}, so use `lockstep run`", *id);
    goal.policy = options.policy();
    return goal;
  }
  goal.policy = named_policy({}, options.words("deny"), options.whole("budget"));
  for (const std::string& list : options.words("allow")) {
    for (const std::string_view name : split(list, ','))
      goal.waived.insert(named<Promise>("promise", name));
  }
  return goal;
}

Answer answer_fuzz(Request& request) {
  Answer answer;
  const Options& options = request.options;
  const bool of_mutants = options.flag("mutants");
  if (options.word("state") && (of_mutants || options.flag("replay")))
    bad_input("--state takes neither --mutants nor --replay");
  fuzz::CampaignOptions campaign{
      .cases = options.whole("cases"),
      .seconds = options.seconds("seconds"),
      .threads = request.host.make_planner ? 1 : options.whole("threads").value_or(0),
      .corpus = options.word("corpus").value_or(""),
      .replay = options.flag("replay"),
      .stop = request.host.catch_interrupts(),
      .progress = request.host.progress(of_mutants ? "mutant" : "case"),
      .executor = request.host.executor};
  if (options.word("run")) {
    if (of_mutants || campaign.replay || options.word("find") || options.word("subject") ||
        options.word("mutant") || options.flag("ring") || options.flag("promises"))
      bad_input(
          "--run is a campaign of its own: it takes none of --find, --subject, --ring, --promises, "
          "--mutants and --replay");
    return fuzz_script(request, campaign);
  }
  const fuzz::FuzzGoal& goal = answer.keep(goal_of(request));
  if (of_mutants) {
    const fuzz::MutantsResult& result = answer.keep(fuzz::fuzz_mutants(goal, campaign));
    answer.report = reports::mutants_report(result, fuzz::replay_of);
    answer.status = status_of(result.verdict());
  } else {
    StateFile file(request, "fuzz " + to_json(to_value(goal.fixed)));
    fuzz::CampaignState state;
    file.load(state);
    campaign.state = &state;
    campaign.save_work = file.saver(state);
    const fuzz::CampaignResult& result = answer.keep(fuzz::run_campaign(goal, campaign));
    file.save(state);
    answer.report = reports::fuzz_report(goal, result, fuzz::replay_of);
    answer.status = status_of(result.verdict());
  }
  return answer;
}

}  // namespace

Command fuzz_command() {
  return {
      .name = "fuzz",
      .summary = "Search for the smallest size at which a script or a planner fails",
      .example =
          "lockstep fuzz --find small-batch --strategy tzrec-legacy --batch-size 1024 "
          "--num-workers 8\n"
          "  lockstep fuzz --subject 'python3 planner.py' --seconds 3\n"
          "  lockstep fuzz --run 'train.py --rows {rows}' --vary world_size=2..4 --vary "
          "rows=1..200\n\n"
          "Keys that are given stay fixed. --strategy may be `all`, and --seed is the campaign's.",
      .subjects = {Subject::job, Subject::ring},
      .options = with_script_options(
          {run_option(),
           {"vary", Option::Kind::words, "KEY=VALUES",
            "Draw this key only from these values, such as 1,2,4 or 1..64"},
           {"find", Option::Kind::word, "ID",
            "Look for the smallest scenario with this finding as an error"},
           {"subject", Option::Kind::word, "COMMAND",
            "Test your own planner: a command that answers in JSON Lines"},
           {"subject_timeout", Option::Kind::seconds, "SECONDS",
            "How long it may take to answer (default: 10)"},
           {.name = "promises",
            .help = "Hold the subject to all twelve promises, not only the first eight"},
           {.name = "ring", .help = "The cases are rings, and a subject answers with their chunks"},
           {.name = "mutants", .help = "Show how many cases it takes to catch each planted defect"},
           {"mutant", Option::Kind::word, "NAME", "Look for one planted defect"},
           {"cases", Option::Kind::whole, "N",
            fmt::format("Stop after so many cases (default: {}, without --seconds)",
                        fuzz::kDefaultCases)},
           {"seconds", Option::Kind::seconds, "SECONDS", "Stop after so long"},
           {"threads", Option::Kind::whole, "N",
            "Threads in each process (default: one for each core)", 1, kMaxThreads},
           {"corpus", Option::Kind::word, "DIR",
            "Keep failures there as gate files, and try them first"},
           state_option(),
           {.name = "replay", .help = "Judge the given scenario alone"},
           {"allow", Option::Kind::words, "ID",
            "Waive a promise; with --find or --run, lower a finding to a warning"}}),
      .run = answer_fuzz};
}

}  // namespace lockstep::commands
