// CLI11 only splits the arguments. Values stay text until lockstep's strict parser reads them.
#include "cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/script_words.hpp"
#include "reports/formats/printer.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/error.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/flags.hpp"

namespace lockstep::cli {
namespace {

constexpr auto kTopicTitles = names("Data", "Job", "Loader", "Model and training loop",
                                    "Epochs, times, restarts and read sessions", "Ring");
constexpr auto kSyntaxNames =
    names("", "N", "X", "NAME", "N,...", "X,...", "NAME,...", "PATH...", "JSON");

class HelpFormatter final : public CLI::Formatter {
  std::string make_option(const CLI::Option* option, bool is_positional) const override {
    std::string name = is_positional ? option->get_name() : "--" + option->get_lnames().front();
    if (option->get_lnames().size() == 2) name.insert(2, "[no-]");
    if (!is_positional) name += " " + option->get_type_name();
    return reports::paragraph(fmt::format("  {:<27} ", name), option->get_description());
  }
};

std::string key_help(const KeyInfo& key) {
  std::string help(key.help);
  if (!key.choices.empty()) help += fmt::format(". One of {}", fmt::join(key.choices, ", "));
  const Value initial = key.write(Scenario{});
  const std::string shown = initial.as_text() != nullptr ? *initial.as_text() : to_json(initial);
  const bool worth_showing =
      !shown.empty() && shown != "null" && shown != "false" && shown != "[]" && shown != "{}";
  return worth_showing && !help.ends_with("(required)")
             ? fmt::format("{} (default: {})", help, shown)
             : help;
}

void add_key(CLI::App& app, const KeyInfo& key, Scenario& flags) {
  const std::string name = flag_name(key);
  CLI::Option* option = nullptr;
  if (key.syntax == Syntax::boolean) {
    option = app.add_flag_function(fmt::format("{},!--no-{}", name, name.substr(2)),
                                   [&](std::int64_t on) { set_key(flags, key, Value(on > 0)); });
    option->take_last();
  } else if (key.syntax == Syntax::paths) {
    option = app.add_option_function<DataEntry>(
        name, [&](const DataEntry& paths) { flags.set(key.key).data.push_back(paths); });
    option->trigger_on_parse();
  } else {
    option = app.add_option_function<std::string>(
        name, [&](const std::string& text) { set_flag(flags, key, text); });
    option->take_last();
  }
  option->description(key_help(key))
      ->type_name(key.key == Key::manifest
                      ? "FILE"
                      : std::string(kSyntaxNames[static_cast<std::size_t>(key.syntax)]))
      ->group(std::string(kTopicTitles[static_cast<std::size_t>(key.topic)]));
}

void add_option(CLI::App& app, const commands::Option& option, commands::Options& options) {
  std::string name = "--" + option.name;
  std::ranges::replace(name, '_', '-');
  const auto add_text = [&options, option, name](const std::string& text) {
    const bool is_number = option.kind == commands::Option::Kind::whole ||
                           option.kind == commands::Option::Kind::seconds;
    options.add(option, is_number ? parse_number(text) : Value(text), name);
  };
  const auto add_flag = [&options, option, name] { options.add(option, Value(true), name); };
  CLI::Option* added =
      option.kind == commands::Option::Kind::flag
          ? app.add_flag_callback(name, add_flag, option.help)
          : app.add_option_function<std::string>(name, add_text, option.help)->trigger_on_parse();
  added->type_name(option.placeholder);
}

void add_output(CLI::App& app, Arguments& arguments) {
  const auto set_format = [&](const std::string& name) {
    arguments.request.format = named<reports::Format>("format", name);
  };
  app.add_option_function<std::string>("--format", set_format,
                                       fmt::format("One of {} (default: by --out, else text)",
                                                   fmt::join(kNames<reports::Format>, ", ")))
      ->type_name("NAME")
      ->take_last();
  app.add_option("--out", arguments.out, "Write the report there, whole or not at all")
      ->type_name("FILE")
      ->take_last();
}

void add_inputs(CLI::App& app, const commands::Command& command, commands::Request& request) {
  if (command.paths == commands::Command::Paths::data) {
    app.add_option("PATH", request.files,
                   "Files, folders or globs of Parquet, tar, JSON Lines or CSV");
    for (const Key key : {Key::data, Key::csv_separator, Key::csv_header})
      add_key(app, info(key), request.scenario);
  } else if (command.paths == commands::Command::Paths::script) {
    app.add_option("SCRIPT", request.files,
                   "A script, -m MODULE, or the command that launches the job, with its arguments");
  } else if (command.paths == commands::Command::Paths::logs) {
    app.add_option("PATH", request.files,
                   "Logs and Flight Recorder dumps: files, folders, globs, or - for standard "
                   "input. A scenario file among them, or its flags, is compared with the hang");
  } else if (command.paths != commands::Command::Paths::none) {
    app.add_option("FILE", request.files,
                   "Scenario files (.toml, .json, .jsonl), folders of them, or - for JSON Lines on "
                   "standard input. Flags win over files");
  }
  // Help shows groups in the order of their first flag, and every job needs its data and its ranks.
  std::vector<const KeyInfo*> keys;
  for (const KeyInfo& key : all_keys()) keys.push_back(&key);
  std::ranges::stable_sort(keys, {}, &KeyInfo::topic);
  for (const KeyInfo* key : keys) {
    if (std::ranges::any_of(command.subjects,
                            [&](Subject subject) { return key->describes(subject); }))
      add_key(app, *key, request.scenario);
  }
}

[[noreturn]] void reject_extra(const CLI::App& app, const std::string& word) {
  if (!word.starts_with('-'))
    bad_input("{} takes no files, but got {}", app.get_name(), in_quotes(word));
  std::vector<std::string> flags;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  unknown_name("flag", word.substr(0, word.find('=')),
               std::vector<std::string_view>(flags.begin(), flags.end()));
}

}  // namespace

std::optional<Arguments> parse_command_line(const commands::Command& command,
                                            std::vector<std::string> words) {
  Arguments arguments;
  commands::Request& request = arguments.request;
  CLI::App app(fmt::format("{}.\n\n  {}\n", command.summary, command.example),
               "lockstep " + command.name);
  app.formatter(std::make_shared<HelpFormatter>());
  app.allow_extras();
  app.get_help_ptr()->type_name("");
  for (const commands::Option& option : command.all_options())
    add_option(app, option, request.options);
  add_output(app, arguments);
  add_inputs(app, command, request);

  if (command.paths == commands::Command::Paths::script) {
    request.files = take_script(words, [&](const std::string& flag) {
      const CLI::Option* option = app.get_option_no_throw(flag);
      return option != nullptr && !option->get_type_name().empty();
    });
  }
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return std::nullopt;
  } catch (const CLI::Error& error) {
    bad_input("{}", printable(error.what()));
  }
  for (const std::string& extra : app.remaining()) {
    if (extra != "--") reject_extra(app, extra);
  }
  if (command.paths == commands::Command::Paths::data && !request.files.empty()) {
    std::vector<DataEntry>& data = request.scenario.set(Key::data).data;
    data.insert(data.begin(), std::exchange(request.files, {}));
  }
  return arguments;
}

}  // namespace lockstep::cli
