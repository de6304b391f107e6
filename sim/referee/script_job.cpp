#include "sim/referee/script_job.hpp"

#include <algorithm>
#include <filesystem>

#include "sim/base/error.hpp"
#include "sim/base/json.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/names.hpp"
#include "sim/base/text.hpp"

namespace lockstep::referee {
namespace {

ScriptRestart parse_restart(const Value& entry) {
  if (entry.find("after_steps") == nullptr)
    bad_input(R"(each of restarts needs after_steps, as in [{{"after_steps": 5}}])");
  ScriptRestart restart;
  for (const auto& [name, value, line] : *entry.as_object()) {
    if (name == "after_steps") {
      restart.after_steps = whole_number(value, "restarts: after_steps", 0, kMaxCount);
    } else if (name == "world_size") {
      restart.world_size = whole_number(value, "restarts: world_size", 1, kMostScriptRanks);
    } else if (name != "args") {
      unknown_name("key of a restart", name, names("after_steps", "world_size", "args"));
    } else if (value.as_array() == nullptr) {
      bad_input("restarts: args must be a list of words, not {}", value.describe());
    } else {
      for (const Value& word : *value.as_array())
        restart.args.push_back(text_of(word, "restarts: each of args"));
    }
  }
  return restart;
}

}  // namespace

std::vector<std::string> ScriptJob::command() const {
  std::vector<std::string> words = args;
  words.insert(words.begin(), script);
  if (is_module) words.insert(words.begin(), "-m");
  return words;
}

bool ScriptJob::may_run_again() const {
  return sandbox || std::ranges::any_of(args, [](const std::string& word) {
           return word.find(kOutFolder) != word.npos;
         });
}

std::vector<ScriptRestart> parse_restarts(std::string_view json) {
  const Value list = parse_json(json, "restarts");
  if (list.as_array() == nullptr)
    bad_input(R"(restarts must be a list such as [{{"after_steps": 5}}], not {})", list.describe());
  std::vector<ScriptRestart> restarts;
  for (const Value& entry : *list.as_array()) restarts.push_back(parse_restart(entry));
  return restarts;
}

std::string restarts_json(const std::vector<ScriptRestart>& restarts) {
  JsonWriter json;
  json.array(restarts, [&](const ScriptRestart& restart) {
    json.object([&] {
      json.field("after_steps", restart.after_steps);
      json.field("world_size", restart.world_size);
      if (!restart.args.empty()) json.field("args", restart.args);
    });
  });
  return json.take();
}

void validate(const ScriptJob& job) {
  std::error_code ignored;
  if (job.script.empty()) bad_input("run needs a script: `lockstep run train.py`");
  if (!job.is_module &&
      !std::filesystem::is_regular_file(std::filesystem::path(job.folder) / job.script, ignored))
    bad_input("there is no script {}", in_quotes(job.script));
  if (job.world_size > kMostScriptRanks) {
    bad_input("run starts at most {} ranks. Run a few with --save-scenario, and check that at {}",
              kMostScriptRanks, job.world_size);
  }
  if (job.world_size % job.nodes != 0)
    bad_input("{} ranks do not divide over {} nodes", job.world_size, job.nodes);
  for (const std::string& folder : job.scratch) {
    if (!std::filesystem::is_directory(folder, ignored))
      bad_input("--scratch needs a folder that exists, and {} is none", in_quotes(folder));
  }
  if (!job.restarts.empty() && !job.may_run_again()) {
    bad_input(
        "--restarts runs the script several times. With --no-sandbox that needs {} among its "
        "arguments, as the folder of its checkpoints",
        kOutFolder);
  }
}

}  // namespace lockstep::referee
