#include "cli/interrupt.hpp"
#include "cli/progress_line.hpp"
#include "cli/session.hpp"
#include "reports/verbs/fuzz_report.hpp"
#include "sim/support/text.hpp"

namespace lockstep::cli {
namespace {

std::optional<double> seconds_of(const Arguments& arguments, std::string_view option) {
  if (!arguments.has(option)) return std::nullopt;
  return decimal_number(parse_number(*arguments.text(option)), option, 0.001, 1e9);
}

/// Here --allow takes promises, unless a finding is being looked for.
Hunt hunt_of(Arguments arguments) {
  Hunt hunt;
  if (const auto id = arguments.text("--find")) {
    hunt.find = named<FindingId>("finding", *id);
  } else {
    for (const std::string& list : arguments.all("--allow")) {
      for (const std::string_view name : split(list, ','))
        hunt.waived.insert(named<Promise>("promise", name));
    }
    arguments.options.erase("--allow");
  }
  hunt.policy = arguments.policy();
  hunt.mutant = arguments.text("--mutant").value_or("");
  hunt.subject = arguments.text("--subject").value_or("");
  if (arguments.has("--subject") && trimmed(hunt.subject).empty())
    bad_input("--subject needs a command");
  hunt.subject_timeout_s =
      seconds_of(arguments, "--subject-timeout").value_or(hunt.subject_timeout_s);
  return hunt;
}

Status run(const Arguments& arguments) {
  Hunt hunt = hunt_of(arguments);
  CampaignOptions options{.cases = arguments.whole("--cases", 0, kMaxCount),
                          .seconds = seconds_of(arguments, "--seconds"),
                          .threads = arguments.whole("--threads", 1, kMaxThreads).value_or(0),
                          .corpus = arguments.text("--corpus").value_or(""),
                          .replay = arguments.has("--replay"),
                          .crew = arguments.crew};
  Session session(arguments);
  session.for_each_scenario([&](Scenario scenario) {
    hunt.fixed = std::move(scenario);
    options.stop = &catch_interrupts();
    if (arguments.has("--mutants")) {
      options.progress = progress_line("mutant");
      const MutantsResult result = hunt_mutants(hunt, options);
      options.progress = {};
      return session.print(mutants_report(result), result.verdict());
    }
    options.progress = progress_line("case");
    const CampaignResult result = run_campaign(hunt, options);
    options.progress = {};
    session.print(fuzz_report(hunt, result), result.verdict());
  });
  return session.finish();
}

}  // namespace

Verb fuzz_verb() {
  return {
      .name = "fuzz",
      .summary = "Search for a broken promise, or a given finding, and shrink it",
      .example =
          "lockstep fuzz --find small-batch --strategy tzrec-legacy --batch-size 1024 "
          "--num-workers 8\n"
          "  lockstep fuzz --subject 'python3 planner.py' --seconds 3\n\n"
          "Keys that are given stay fixed. --strategy may be `all`, and --seed is the campaign's.",
      .subjects = {Subject::job, Subject::ring},
      .options = {{"--find", "ID", "Look for the smallest scenario with this finding as an error"},
                  {"--subject", "COMMAND", "Hold this planner to the promises; --allow waives one"},
                  {"--subject-timeout", "SECONDS", "How long it may take to answer (default: 10)"},
                  {"--mutants", "", "Show how many cases it takes to catch each planted defect"},
                  {"--mutant", "NAME", "Hunt one of those"},
                  {"--cases", "N",
                   fmt::format("Stop after so many cases (default: {}, without --seconds)",
                               kDefaultCases)},
                  {"--seconds", "SECONDS", "Stop after so long"},
                  {"--threads", "N", "Threads in each process (default: one for each core)"},
                  {"--corpus", "DIR", "Keep failures there as gate files, and try them first"},
                  {"--replay", "", "Judge the given scenario alone"}},
      .run = run};
}

}  // namespace lockstep::cli
