#include "cli/progress_line.hpp"
#include "cli/session.hpp"
#include "reports/verbs/advice_report.hpp"

namespace lockstep::cli {
namespace {

Status run(const Arguments& arguments) {
  const Policy policy = arguments.policy();
  Session session(arguments);
  session.for_each_scenario([&](Scenario scenario) {
    const Job job(std::move(scenario));
    const Advice advice = advise(job, policy, Effort::full, progress_line("change"));
    session.print(advice_report(job, advice),
                  advice.options.empty() ? status_of(advice.judgement.verdict()) : Status::ok);
  });
  return session.finish();
}

}  // namespace

Verb advise_verb() {
  return {.name = "advise",
          .summary = "Find the cheapest changes that make a job safe",
          .example =
              "lockstep advise --strategy tzrec-legacy --rows 8200 --num-workers 8 --batch-size "
              "1024 --batch-norm",
          .subjects = {Subject::job},
          .run = run};
}

}  // namespace lockstep::cli
