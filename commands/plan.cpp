#include "commands/command.hpp"
#include "reports/verbs/check_report.hpp"

namespace lockstep::commands {
namespace {

Answer answer_plan(Request& request) {
  const Options& options = request.options;
  if (!request.scenario.given.contains(Key::strategy))
    request.scenario.set(Key::strategy).strategy = strategies::kReference.name;
  Answer answer;
  const Job& job = answer.keep(Job(std::move(request.scenario)));
  const check::PlanResult& result = answer.keep(
      check::plan(job, {options.whole("rank"), options.whole("worker")}, options.policy()));
  const auto& hints =
      answer.keep(explore::lazy_hints(job.scenario(), result.check.judgement, Runner::check));
  answer.report = reports::plan_report(job, result, hints);
  answer.status = status_of(result.check.judgement.verdict());
  return answer;
}

}  // namespace

Command plan_command() {
  return {.name = "plan",
          .summary = "List the rows that each worker reads",
          .example = "lockstep plan --rows 13,13 --num-workers 2 --batch-size 4",
          .subjects = {Subject::job},
          .options = {{"rank", Option::Kind::whole, "N", "List this rank alone", 0, kMaxWorldSize},
                      {"worker", Option::Kind::whole, "N", "List this worker of each rank alone", 0,
                       kMaxWorkers}},
          .run = answer_plan};
}

}  // namespace lockstep::commands
