#include "commands/command.hpp"
#include "reports/verbs/strategies_report.hpp"

namespace lockstep::commands {
namespace {

Answer answer_strategies(Request& /*request*/) { return {.report = reports::strategies_report()}; }

}  // namespace

Command strategies_command() {
  return {.name = "strategies",
          .summary = "List the loaders that are modelled",
          .example = "lockstep strategies",
          .paths = Command::Paths::none,
          .run = answer_strategies};
}

}  // namespace lockstep::commands
