#include "cli/session.hpp"
#include "reports/verbs/check_report.hpp"

namespace lockstep::cli {
namespace {

Status run(const Arguments& arguments) {
  const Policy policy = arguments.policy();
  const PlanSelection selection{arguments.whole("--rank", 0, kMaxWorldSize),
                                arguments.whole("--worker", 0, kMaxWorkers)};
  Session session(arguments);
  session.for_each_scenario([&](Scenario scenario) {
    if (!scenario.given.contains(Key::strategy))
      scenario.set(Key::strategy).strategy = strategies::kReference.name;
    const Job job(std::move(scenario));
    const PlanResult result = plan(job, selection, policy);
    session.print(plan_report(job, result), result.check.judgement.verdict());
  });
  return session.finish();
}

}  // namespace

Verb plan_verb() {
  return {.name = "plan",
          .summary = "List the rows that each worker reads",
          .example = "lockstep plan --rows 13,13 --num-workers 2 --batch-size 4",
          .subjects = {Subject::job},
          .options = {{"--rank", "N", "List this rank alone"},
                      {"--worker", "N", "List this worker of each rank alone"}},
          .run = run};
}

}  // namespace lockstep::cli
