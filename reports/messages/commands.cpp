#include "reports/messages/commands.hpp"

#include "reports/messages/words.hpp"
#include "sim/model/scenario/flags.hpp"

namespace lockstep::reports {

std::string scenario_command(std::string_view verb, const Scenario& scenario,
                             const Policy& policy) {
  std::vector<std::string> words = to_flags(scenario);
  words.insert(words.begin(), {"lockstep", std::string(verb)});
  const auto add = [&](const char* flag, std::string_view value) {
    words.insert(words.end(), {flag, std::string(value)});
  };
  for (const FindingId id : policy.allow) add("--allow", name_of(id));
  for (const FindingId id : policy.deny) add("--deny", name_of(id));
  if (policy.budget != kDefaultBudget) add("--budget", std::to_string(policy.budget));
  return shell_command(words);
}

}  // namespace lockstep::reports
