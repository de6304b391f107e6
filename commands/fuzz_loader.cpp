#include "commands/fuzz_loader.hpp"

#include "reports/verbs/axis_campaign_report.hpp"

namespace lockstep::commands {

Answer fuzz_loader(const Request& request, const fuzz::JudgePoint& judge,
                   const std::function<std::string(const explore::Place&)>& replay) {
  const Options& options = request.options;
  Answer answer;
  const fuzz::AxisGoal& goal =
      answer.keep(fuzz::AxisGoal{.grid = explore::Grid::of_any_names(options.words("vary")),
                                 .make_judge = [judge] { return judge; },
                                 .seed = request.scenario.seed,
                                 .usual_cases = 300,
                                 .shrink_tries = 600});
  fuzz::PointOutcomes outcomes;
  fuzz::AxisResult result = fuzz::run_axis_campaign(
      goal, {.cases = options.whole("cases"), .seconds = options.seconds("seconds"), .threads = 1},
      outcomes);
  for (fuzz::AxisFailure& failure : result.failures) failure.replay = replay(failure.place);
  answer.status = status_of(result.verdict());
  answer.report = reports::axis_campaign_report(options.word("subject").value_or(""), goal,
                                                answer.keep(std::move(result)));
  return answer;
}

}  // namespace lockstep::commands
