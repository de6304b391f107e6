#include "commands/check_loader.hpp"

#include "reports/verbs/observed_report.hpp"
#include "sim/explore/advise/observed_hints.hpp"

namespace lockstep::commands {
Answer check_loader(const Request& request, const referee::Observation& seen) {
  Answer answer;
  const referee::ObservedResult& result =
      answer.keep(referee::judge_loader(request.scenario, seen, request.options.policy()));
  answer.report = reports::observed_report(
      result, answer.keep(explore::observed_hints(request.scenario, seen, result)));
  answer.status = status_of(result.judged.result.judgement.verdict());
  return answer;
}

}  // namespace lockstep::commands
