#include "sim/explore/scripts/script_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "sim/base/error.hpp"
#include "sim/base/executor.hpp"
#include "sim/base/json.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/flags.hpp"
#include "sim/referee/script_settings.hpp"

namespace lockstep::explore {
namespace {

/// These set up the run even if the command has a blank for them. A script's other settings do not.
constexpr auto kRunSettings = names("world_size", "restart_after", "new_world_size");

std::vector<std::string> shell_words(std::string_view command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool escapes =
        letter == '\\' && at + 1 < command.size() &&
        (quote == 0 ||
         (quote == '"' && std::string_view("\"\\$`").find(command[at + 1]) != command.npos));
    if (escapes) {
      words.back() += command[++at];
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) bad_input("the command {} has a quote that is not closed", in_quotes(command));
  return words;
}

/// Replaces each `{name}` in the word with fill(name). Other braces, as in JSON, stay as they are.
template <class Fill>
std::string filled(std::string_view word, Fill fill) {
  std::string text;
  for (std::size_t at = 0; at < word.size(); ++at) {
    const std::size_t end = word[at] == '{' ? word.find('}', at) : word.npos;
    const std::string_view name = end == word.npos ? "" : word.substr(at + 1, end - at - 1);
    const bool is_blank =
        !name.empty() && !is_digits(name) && word.substr(at, end - at + 1) != referee::kOutFolder &&
        std::ranges::all_of(
            name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
    text += is_blank ? fill(name) : std::string(1, word[at]);
    if (is_blank) at = end;
  }
  return text;
}

bool has(const auto& list, std::string_view name) {
  return std::ranges::find(list, name) != list.end();
}

}  // namespace

void set_command(referee::ScriptJob& job, std::string_view command) {
  job.command = shell_words(command);
  if (job.command.empty()) bad_input("the command names no script");
}

ScriptCommand::ScriptCommand(referee::ScriptJob job, const Scenario& flags,
                             const std::vector<std::string>& vary)
    : job_(std::move(job)), grid_(Grid::of_any_names(vary)) {
  if (vary.empty()) bad_input("nothing is varied: give --vary, such as --vary world_size=2..4");
  std::vector<std::string> known;
  for (const Axis& axis : grid_.axes()) known.push_back(axis.name());
  for (const Key key : flags.given) {
    const std::string name(info(key).name);
    const std::vector<std::string> words = to_flags(flags, key);
    if (has(known, name)) bad_input("{} is both given and varied", name);
    flags_.emplace_back(
        name, info(key).syntax == Syntax::boolean ? to_json(info(key).write(flags)) : words.back());
    known.push_back(name);
  }
  for (const std::string& word : job_.command) {
    if (!has(known, "world_size") && word.find("{world_size}") != word.npos)
      flags_.emplace_back(known.emplace_back("world_size"),
                          std::to_string(job_.shape().value_or(referee::Shape()).world_size));
    filled(word, [&](std::string_view name) {
      if (!has(known, name))
        bad_input("nothing fills {{{0}}} in the command: give --vary {0}=VALUES", name);
      return blanks_.emplace_back(name);
    });
  }
  for (const std::string& name : known) {
    if (!has(blanks_, name) && !has(kRunSettings, name) &&
        referee::find_script_setting(name) == nullptr)
      bad_input("{0} would have no effect, since the command has no {{{0}}}", name);
  }
  if (has(known, "new_world_size") && !has(known, "restart_after"))
    bad_input("new_world_size is the size after a restart, so vary restart_after too");
  if (!job_.may_run_again())
    bad_input("with --no-sandbox, a script is run more than once only if its command has {}",
              referee::kOutFolder);
  if (!has(blanks_, "seed")) job_.seed = flags.seed;
  // A blank may stand for the script itself, so the command is checked with some values.
  referee::ScriptJob any = job_;
  for (std::string& word : any.command)
    word = filled(word, [&](std::string_view name) { return value_at(grid_.place(0), name); });
  referee::validate(any);
}

std::string ScriptCommand::value_at(const Place& place, std::string_view name) const {
  for (std::size_t axis = 0; axis < place.size(); ++axis) {
    if (grid_.axes()[axis].name() == name) return grid_.axes()[axis].label(place[axis]);
  }
  const auto flag = std::ranges::find(flags_, name, &std::pair<std::string, std::string>::first);
  return flag == flags_.end() ? "" : flag->second;
}

referee::ScriptJob ScriptCommand::job(const Place& place) const {
  referee::ScriptJob job = job_;
  for (std::string& word : job.command)
    word = filled(word, [&](std::string_view name) { return value_at(place, name); });
  for (const referee::ScriptSetting& setting : referee::script_settings()) {
    const std::string text = value_at(place, setting.name);
    if (text.empty() || (has(blanks_, setting.name) && !has(kRunSettings, setting.name))) continue;
    using Kind = referee::ScriptSetting::Kind;
    setting.read(job,
                 setting.kind == Kind::whole  ? parse_number(text)
                 : setting.kind == Kind::flag ? parse_json(text, setting.name)
                                              : Value(text),
                 setting.name);
  }
  const auto number = [&](std::string_view name, Count least, Count most) {
    const std::string text = value_at(place, name);
    return text.empty() ? std::nullopt
                        : std::optional(whole_number(parse_number(text), name, least, most));
  };
  if (const auto steps = number("restart_after", 0, kMaxCount / 4096)) {
    job.restarts.push_back({*steps, number("new_world_size", 1, referee::kMostScriptRanks)});
    job.requires_asked_checks = false;
  }
  referee::validate(job);
  return job;
}

Count script_threads(Count asked) {
  return asked > 0 ? asked : std::clamp<Count>(usable_cores(), 1, 4);
}

}  // namespace lockstep::explore
