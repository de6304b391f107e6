#include "python/native/verbs.hpp"

#include "reports/verbs/advice_report.hpp"
#include "reports/verbs/check_report.hpp"
#include "reports/verbs/observed_report.hpp"
#include "reports/verbs/ring_report.hpp"
#include "reports/verbs/simulate_report.hpp"
#include "reports/verbs/sweep_report.hpp"

namespace lockstep::python {

Answer run_check(const Request& request, const Progress& progress) {
  Answer answer;
  const Policy policy = request.policy();
  Scenario scenario = request.scenario(progress);
  if (!scenario.given.contains(Key::strategy)) {
    answer.report = survey_report(answer.keep(survey_strategies(scenario, policy)));
    return answer;
  }
  const Job& job = answer.keep(Job(std::move(scenario)));
  const CheckResult& result = answer.keep(check(job, policy));
  answer.report = check_report(job, result);
  if (result.judgement.verdict() == Verdict::unsafe) {
    // Advice costs many checks, so it waits until someone reads the report.
    const auto advised = [&job, &result, policy](auto Report::*form) {
      return [&job, &result, policy, form] {
        return (advised_check_report(job, result, advise(job, policy, Effort::brief)).*form)();
      };
    };
    answer.report.text = advised(&Report::text);
    answer.report.html = advised(&Report::html);
  }
  return answer;
}

Answer run_plan(const Request& request, const Progress& progress) {
  Answer answer;
  const PlanSelection selection{request.whole("rank", 0, kMaxWorldSize),
                                request.whole("worker", 0, kMaxWorkers)};
  Scenario scenario = request.scenario(progress);
  if (!scenario.given.contains(Key::strategy))
    scenario.set(Key::strategy).strategy = strategies::kReference.name;
  const Job& job = answer.keep(Job(std::move(scenario)));
  answer.report = plan_report(job, answer.keep(plan(job, selection, request.policy())));
  return answer;
}

Answer run_simulate(const Request& request, const Progress& progress) {
  Answer answer;
  const SimulationOptions options{request.policy(), request.whole("seeds", 1, kMaxSeeds), progress};
  const Job& job = answer.keep(Job(request.scenario(progress)));
  answer.report = simulate_report(job, answer.keep(simulate(job, options)));
  return answer;
}

Answer run_ring(const Request& request, const Progress& progress) {
  Answer answer;
  const Ring& ring = answer.keep(Ring(request.scenario(progress)));
  answer.report = ring_report(ring, answer.keep(check_ring(ring, request.policy())));
  return answer;
}

Answer run_sweep(const Request& request, const Progress& progress) {
  Answer answer;
  const SweepRequest asked{.vary = request.words("vary"),
                           .every_row_count = request.flag("every_row_count"),
                           .method = {named<Runner>("verb", request.word("by").value_or("check")),
                                      request.flag("promises"), request.policy()}};
  const SweepOptions options{.threads = request.whole("threads", 1, kMaxThreads).value_or(0),
                             .progress = progress,
                             .heat_maps = true};
  const Sweep& sweep = answer.keep(Sweep(request.scenario(progress), asked));
  answer.report = sweep_report(sweep, answer.keep(lockstep::run_sweep(sweep, options)));
  return answer;
}

Answer run_advise(const Request& request, const Progress& progress) {
  Answer answer;
  const Job& job = answer.keep(Job(request.scenario(progress)));
  answer.report =
      advice_report(job, answer.keep(advise(job, request.policy(), Effort::full, progress)));
  return answer;
}

Answer run_observed(const Request& request, const Observation& seen) {
  Answer answer;
  answer.report =
      observed_report(answer.keep(judge_loader(request.scenario(), seen, request.policy())));
  return answer;
}

}  // namespace lockstep::python
