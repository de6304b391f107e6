#include "cli/session.hpp"
#include "reports/verbs/advice_report.hpp"
#include "reports/verbs/check_report.hpp"

namespace lockstep::cli {
namespace {

Status run(const Arguments& arguments) {
  const Policy policy = arguments.policy();
  Session session(arguments);
  Checker checker;
  session.for_each_scenario([&](Scenario scenario) {
    if (!scenario.given.contains(Key::strategy)) {
      return session.print(survey_report(survey_strategies(scenario, policy)), Verdict::unknown);
    }
    const Job job(std::move(scenario));
    const CheckResult& result = checker.check(job, policy);
    const Verdict verdict = result.judgement.verdict();
    const bool for_people = session.format() == Format::text || session.format() == Format::html;
    if (verdict != Verdict::unsafe || !for_people)
      return session.print(check_report(job, result), verdict);
    session.print(advised_check_report(job, result, advise(job, policy, Effort::brief)), verdict);
  });
  return session.finish();
}

}  // namespace

Verb check_verb() {
  return {.name = "check",
          .summary = "Give the verdict on a pass over the data",
          .example =
              "lockstep check --strategy hf-datasets --data 'train/*.parquet' --world-size 4 "
              "--batch-size 64",
          .subjects = {Subject::job},
          .run = run};
}

}  // namespace lockstep::cli
