#include "commands/command.hpp"
#include "reports/messages/assumptions.hpp"
#include "reports/verbs/count_report.hpp"
#include "sim/base/error.hpp"

namespace lockstep::commands {
namespace {

Answer run(Request& request) {
  Answer answer;
  const Scenario& scenario = answer.keep(std::move(request.scenario));
  if (scenario.files.empty())
    bad_input("count needs files, folders or globs: `lockstep count train/`");
  answer.report = reports::count_report(scenario.files, scenario.data_notes.passed_over);
  answer.notes.push_back(reports::passed_over_words(scenario.data_notes.passed_over));
  return answer;
}

}  // namespace

Command count_command() {
  return {.name = "count",
          .summary = "Write the row counts of data files as a manifest",
          .example = "lockstep count 'train/shard-{000000..000146}.tar' --out train.csv",
          .paths = Command::Paths::data,
          .run = run};
}

}  // namespace lockstep::commands
