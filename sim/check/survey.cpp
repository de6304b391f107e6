#include "sim/check/survey.hpp"

#include "sim/base/error.hpp"

namespace lockstep::check {

Survey survey_strategies(const Scenario& scenario, const Policy& policy) {
  if (scenario.given.contains(Key::variant)) bad_input("variant needs a strategy");
  Survey survey{scenario};
  Checker checker;
  for (const Strategy* strategy : all_strategies()) {
    Survey::Entry& entry = survey.entries.emplace_back(Survey::Entry{strategy});
    Scenario named = scenario;
    named.set(Key::strategy).strategy = strategy->name;
    try {
      entry.judgement = checker.check(Job(std::move(named)), policy).judgement;
    } catch (const InputError& error) {
      entry.refusal = error.what();
    }
  }
  const auto refused = [](const Survey::Entry& entry) { return !entry.refusal.empty(); };
  if (std::ranges::all_of(survey.entries, refused))
    throw InputError(survey.entries.front().refusal);
  return survey;
}

}  // namespace lockstep::check
