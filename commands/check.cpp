#include "commands/command.hpp"
#include "reports/verbs/advice_report.hpp"
#include "reports/verbs/check_report.hpp"

namespace lockstep::commands {
namespace {

Answer answer_check(Request& request) {
  Answer answer{.status = Status::unknown};
  const Policy policy = request.options.policy();
  if (!request.scenario.given.contains(Key::strategy)) {
    answer.report =
        reports::survey_report(answer.keep(check::survey_strategies(request.scenario, policy)));
    return answer;
  }
  const Job& job = answer.keep(Job(std::move(request.scenario)));
  const check::CheckResult& result = answer.keep(check::check_job(job, policy));
  const auto& hints =
      answer.keep(explore::lazy_hints(job.scenario(), result.judgement, Runner::check));
  answer.report = reports::check_report(job, result, hints);
  answer.status = status_of(result.judgement.verdict());
  if (answer.status != Status::unsafe) return answer;
  // Advice costs many checks, so it is computed only when the text or HTML report is rendered.
  const auto with_advice = [&job, &result, &hints, policy](auto reports::Report::*form) {
    return [&job, &result, &hints, policy, form] {
      return (reports::advised_check_report(
                  job, result, explore::advise(job, policy, explore::Effort::brief), hints).*
              form)();
    };
  };
  answer.report.text = with_advice(&reports::Report::text);
  answer.report.html = with_advice(&reports::Report::html);
  return answer;
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary = "Judge a job at its real size, from its settings and row counts",
          .example =
              "lockstep check --strategy hf-datasets --data 'train/*.parquet' --world-size 4 "
              "--batch-size 64",
          .subjects = {Subject::job},
          .run = answer_check};
}

}  // namespace lockstep::commands
