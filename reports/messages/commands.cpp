#include "reports/messages/commands.hpp"

#include "reports/messages/words.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/flags.hpp"
#include "sim/referee/script_settings.hpp"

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
  std::vector<std::string> words{"lockstep", "run"};
  for (const referee::ScriptSetting& setting : referee::script_settings()) {
    const Value value = setting.write(job);
    if (value.is_null()) continue;
    words.push_back("--" + replaced(setting.name, "_", "-"));
    if (setting.kind != referee::ScriptSetting::Kind::flag)
      words.push_back(value.as_text() != nullptr ? *value.as_text() : to_json(value));
  }
  const auto add = [&](bool is_needed, const char* flag, const auto& value) {
    if (is_needed) words.insert(words.end(), {flag, fmt::format("{}", value)});
  };
  add(job.python != usual.python, "--python", job.python);
  add(job.timeout_s != usual.timeout_s, "--timeout", job.timeout_s);
  for (const std::string& folder : job.scratch) add(true, "--scratch", folder);
  for (const FindingId id : job.policy.allow) add(true, "--allow", name_of(id));
  for (const FindingId id : job.policy.deny) add(true, "--deny", name_of(id));
  if (job.network) words.emplace_back("--network");
  if (!job.sandbox) words.emplace_back("--no-sandbox");
  words.insert(words.end(), job.command.begin(), job.command.end());
  return shell_command(words);
}

}  // namespace lockstep::reports
