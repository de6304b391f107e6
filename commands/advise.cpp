#include "commands/command.hpp"
#include "reports/verbs/advice_report.hpp"

namespace lockstep::commands {
namespace {

Answer answer_advise(Request& request) {
  Answer answer;
  const Job& job = answer.keep(Job(std::move(request.scenario)));
  const explore::Advice& advice = answer.keep(explore::advise(
      job, request.options.policy(), explore::Effort::full, request.host.progress("change")));
  const auto& hints = answer.keep(explore::lazy_hints(job.scenario(), advice.judgement, advice.by));
  const auto& replay =
      answer.keep(explore::replay_with(Runner::check, job.scenario(), advice.judgement.policy));
  answer.report = reports::advice_report(job, advice, hints, replay);
  if (advice.options.empty()) answer.status = status_of(advice.judgement.verdict());
  return answer;
}

}  // namespace

Command advise_command() {
  return {.name = "advise",
          .summary = "Find the cheapest changes that make a job safe",
          .example =
              "lockstep advise --strategy tzrec-legacy --rows 8200 --num-workers 8 --batch-size "
              "1024 --batch-norm",
          .subjects = {Subject::job},
          .run = answer_advise};
}

}  // namespace lockstep::commands
