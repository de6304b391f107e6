#include "commands/script_options.hpp"

#include <filesystem>

#include "sim/model/scenario/keys.hpp"
#include "sim/referee/script_settings.hpp"

namespace lockstep::commands {

std::vector<Option> with_script_options(std::vector<Option> own, bool has_scenario_keys) {
  for (const referee::ScriptSetting& setting : referee::script_settings()) {
    if (has_scenario_keys && find_key(setting.name) != nullptr) continue;
    using Syntax = referee::ScriptSetting::Kind;
    const Option::Kind kind = setting.kind == Syntax::flag    ? Option::Kind::flag
                              : setting.kind == Syntax::whole ? Option::Kind::whole
                                                              : Option::Kind::word;
    own.push_back({std::string(setting.name), kind, std::string(setting.placeholder),
                   std::string(setting.help)});
  }
  own.insert(
      own.end(),
      {{"python", Option::Kind::word, "PATH",
        "The script's interpreter, which has PyTorch (default: python3)"},
       {"timeout", Option::Kind::seconds, "SECONDS",
        "Give up on a script after so long, as unknown (default: 300)"},
       {"scratch", Option::Kind::words, "PATH",
        "Another folder that the script may write in. That is thrown away too"},
       {.name = "network", .help = "Let the script reach the network"},
       {.name = "no_sandbox",
        .help = "Run without the sandbox: the script can change files and reach the network"}});
  return own;
}

referee::ScriptJob script_job_of(const Options& options) {
  referee::ScriptJob job;
  job.python = options.word("python").value_or(job.python);
  // A gate file's script starts in another folder than this one.
  if (job.python.find('/') != std::string::npos) job.python = std::filesystem::absolute(job.python);
  for (const std::string& folder : options.words("scratch"))
    job.scratch.push_back(std::filesystem::absolute(folder));
  for (const referee::ScriptSetting& setting : referee::script_settings()) {
    if (const Value given = options.value(setting.name); !given.is_null())
      setting.read(job, given, setting.name);
  }
  job.timeout_s = options.seconds("timeout").value_or(job.timeout_s);
  job.sandbox = !options.flag("no_sandbox");
  job.network = options.flag("network");
  job.policy = options.policy();
  return job;
}

}  // namespace lockstep::commands
