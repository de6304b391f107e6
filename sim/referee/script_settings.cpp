#include "sim/referee/script_settings.hpp"

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/json.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"

namespace lockstep::referee {
namespace {

using Kind = ScriptSetting::Kind;

ScriptRestart restart_of(const Value& entry) {
  if (entry.find("after_steps") == nullptr)
    bad_input(R"(each of restarts needs after_steps, as in [{{"after_steps": 5}}])");
  ScriptRestart restart;
  for (const auto& [name, value, line] : *entry.as_object()) {
    if (name == "after_steps") {
      restart.after_steps = whole_number(value, "restarts: after_steps", 0, kMaxCount / 4096);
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

void read_restarts(ScriptJob& job, const Value& given, std::string_view name) {
  if (given.as_text() != nullptr)
    return read_restarts(job, parse_json(*given.as_text(), "restarts"), name);
  if (given.as_array() == nullptr)
    bad_input(R"(restarts must be a list such as [{{"after_steps": 5}}], not {})",
              given.describe());
  job.restarts.clear();
  for (const Value& entry : *given.as_array()) job.restarts.push_back(restart_of(entry));
}

Value write_restarts(const ScriptJob& job) {
  JsonWriter json;
  json.array(job.restarts, [&](const ScriptRestart& restart) {
    json.object([&] {
      json.field("after_steps", restart.after_steps);
      json.field("world_size", restart.world_size);
      if (!restart.args.empty()) json.field("args", restart.args);
    });
  });
  return job.restarts.empty() ? Value() : parse_json(json.take(), "restarts");
}

void read_inject(ScriptJob& job, const Value& given, std::string_view name) {
  std::string list;
  if (given.as_array() == nullptr) list = "," + text_of(given, name);
  for (const Value& each :
       given.as_array() != nullptr ? std::span(*given.as_array()) : std::span<const Value>())
    list += "," + text_of(each, name);
  job.inject.reset();
  if (list == ",all") return;
  job.inject.emplace();
  if (list.empty() || list == ",none") return;
  for (const std::string_view words : split(std::string_view(list).substr(1), ','))
    job.inject->push_back(injection_of(words));
}

Value write_inject(const ScriptJob& job) {
  if (!job.inject) return {};
  std::string list;
  for (const Injection& each : *job.inject) list += (list.empty() ? "" : ",") + each.words();
  return Value(list.empty() ? "none" : list);
}

template <std::optional<Count> ScriptJob::*field, Count least, Count most = kMaxCount / 4096>
constexpr ScriptSetting whole_setting(std::string_view name, std::string_view help) {
  return {name,
          Kind::whole,
          "N",
          help,
          [](ScriptJob& job, const Value& given, std::string_view what) {
            job.*field = whole_number(given, what, least, most);
          },
          [](const ScriptJob& job) { return job.*field ? Value(*(job.*field)) : Value(); }};
}

template <Fidelity fidelity>
constexpr ScriptSetting fidelity_setting(std::string_view help) {
  return {name_of(fidelity),
          Kind::flag,
          "",
          help,
          [](ScriptJob& job, const Value& given, std::string_view what) {
            flag_of(given, what) ? job.fidelities.insert(fidelity) : job.fidelities.erase(fidelity);
          },
          [](const ScriptJob& job) {
            return job.fidelities.contains(fidelity) ? Value(true) : Value();
          }};
}

constexpr std::array kSettings{
    whole_setting<&ScriptJob::world_size, 1, kMostScriptRanks>(
        "world_size", "Ranks (default: as the job asks, up to 8, or else 2)"),
    whole_setting<&ScriptJob::nodes, 1, kMostScriptRanks>(
        "nnodes", "Nodes, as for torchrun. All of them are on this machine"),
    whole_setting<&ScriptJob::ranks_per_node, 1, kMostScriptRanks>(
        "nproc_per_node", "Ranks on each node, as for torchrun"),
    ScriptSetting{"restarts", Kind::word, "JSON",
                  R"(Kill and resume: [{"after_steps":N}], each with any of world_size and args)",
                  read_restarts, write_restarts},
    whole_setting<&ScriptJob::max_steps, 1>("max_steps",
                                            "Stop all ranks after so many optimizer steps"),
    whole_setting<&ScriptJob::max_unread, 0, kMaxCount>(
        "max_unread",
        "Rows that an epoch may lose (default: about one optimizer step, or 1%, in training)"),
    whole_setting<&ScriptJob::max_repeated, 0, kMaxCount>(
        "max_repeated", "Rows that an epoch may repeat (default: as many)"),
    ScriptSetting{"seed", Kind::whole, "N",
                  "Picks the random numbers of a script that sets no seed",
                  [](ScriptJob& job, const Value& given, std::string_view what) {
                    job.seed = whole_number(given, what, 0, kMaxCount);
                  },
                  [](const ScriptJob& job) { return job.seed != 0 ? Value(job.seed) : Value(); }},
    ScriptSetting{"inject", Kind::word, "EVENTS",
                  "Rare events to try: all (the default), none, or a list of these:"
#define RARE_EVENT(id, name, ...) " " name
#include "sim/referee/rare_events.def"
#undef RARE_EVENT
                  ". EVENT@RANK:BATCH places one",
                  read_inject, write_inject},
    fidelity_setting<Fidelity::full_model>("Do not make a large model small"),
    fidelity_setting<Fidelity::full_passes>(
        "Do not shorten long passes, nor a trainer's intervals"),
};

}  // namespace

std::span<const ScriptSetting> script_settings() { return kSettings; }

Injection injection_of(std::string_view words) {
  const std::vector<std::string_view> halves = split(trimmed(words), '@');
  Injection injection{named<RareEvent>("rare event", halves[0])};
  if (halves.size() == 1) return injection;
  const std::vector<std::string_view> parts = split(halves[1], ':');
  const bool names_signal = parts.size() == 3 && injection.event == RareEvent::signal;
  if (halves.size() > 2 || (parts.size() != 2 && !names_signal))
    bad_input("inject places an event as EVENT@RANK:BATCH, such as nan-loss@1:2, not {}",
              in_quotes(words));
  injection.rank =
      whole_number(parse_number(parts[0]), "inject: the rank", 0, kMostScriptRanks - 1);
  injection.batch = whole_number(parse_number(parts[1]), "inject: the batch", 1, kMaxCount / 2);
  if (names_signal) injection.signal = parts[2];
  return injection;
}

ScriptJob replay_of(ScriptJob job, std::string_view injected, bool follows_restart) {
  if (injected.empty()) return job;
  job.inject = {injection_of(injected)};
  if (!follows_restart) job.restarts.clear();
  return job;
}

const ScriptSetting* find_script_setting(std::string_view name) {
  const auto found = std::ranges::find(kSettings, name, &ScriptSetting::name);
  return found == kSettings.end() ? nullptr : &*found;
}

}  // namespace lockstep::referee
