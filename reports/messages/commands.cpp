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

std::string script_command(const referee::ScriptJob& job) {
  const referee::ScriptJob usual;
  std::vector<std::string> words{"lockstep", "run", "--world-size", std::to_string(job.world_size)};
  const auto add = [&](bool is_needed, const char* flag, const auto& value) {
    if (is_needed) words.insert(words.end(), {flag, fmt::format("{}", value)});
  };
  add(job.nodes > 1, "--nnodes", job.nodes);
  add(job.python != usual.python, "--python", job.python);
  add(!job.restarts.empty(), "--restarts", referee::restarts_json(job.restarts));
  add(job.max_steps.has_value(), "--max-steps", job.max_steps.value_or(0));
  add(job.max_unread.has_value(), "--max-unread", job.max_unread.value_or(0));
  add(job.max_repeated.has_value(), "--max-repeated", job.max_repeated.value_or(0));
  add(job.seed != 0, "--seed", job.seed);
  add(job.timeout_s != usual.timeout_s, "--timeout", job.timeout_s);
  for (const std::string& folder : job.scratch) add(true, "--scratch", folder);
  for (const FindingId id : job.policy.allow) add(true, "--allow", name_of(id));
  for (const FindingId id : job.policy.deny) add(true, "--deny", name_of(id));
  if (job.network) words.emplace_back("--network");
  if (!job.sandbox) words.emplace_back("--no-sandbox");
  for (std::string& word : job.command()) words.push_back(std::move(word));
  return shell_command(words);
}

}  // namespace lockstep::reports
