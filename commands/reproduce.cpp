#include "commands/command.hpp"
#include "reports/verbs/reproduce_report.hpp"

namespace lockstep::commands {
namespace {

Answer answer_reproduce(Request& request) {
  Answer answer;
  const Job& job = answer.keep(Job(std::move(request.scenario)));
  answer.report = reports::reproduce_report(
      job, answer.keep(
               explore::reproduce(job, request.options.policy(), request.host.progress("step"))));
  return answer;
}

}  // namespace

Command reproduce_command() {
  return {.name = "reproduce",
          .summary = "Write a small torchrun script that shows the predicted outcome on CPU",
          .example = "lockstep reproduce examples/uneven-shards.toml --out hang.py",
          .subjects = {Subject::job},
          .run = answer_reproduce};
}

}  // namespace lockstep::commands
