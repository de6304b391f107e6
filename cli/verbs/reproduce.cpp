#include "cli/progress_line.hpp"
#include "cli/session.hpp"
#include "reports/verbs/reproduce_report.hpp"

namespace lockstep::cli {
namespace {

Status run(const Arguments& arguments) {
  const Policy policy = arguments.policy();
  Session session(arguments);
  session.for_each_scenario([&](Scenario scenario) {
    const Job job(std::move(scenario));
    const Reproduction reproduction = reproduce(job, policy, progress_line("step"));
    session.print(reproduce_report(job, reproduction), Status::ok);
  });
  return session.finish();
}

}  // namespace

Verb reproduce_verb() {
  return {.name = "reproduce",
          .summary = "Write a small torchrun script that shows the predicted outcome on CPU",
          .example = "lockstep reproduce examples/uneven-shards.toml --out hang.py",
          .subjects = {Subject::job},
          .run = run};
}

}  // namespace lockstep::cli
