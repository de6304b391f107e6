// CLI11 only splits the words here. Every value stays text until our own strict parser reads it.
#include "cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "reports/formats/printer.hpp"
#include "reports/wording/words.hpp"
#include "sim/scenario/flags.hpp"
#include "sim/support/error.hpp"
#include "sim/support/json_writer.hpp"
#include "sim/support/text.hpp"

namespace lockstep::cli {
namespace {

constexpr auto kTopicTitles =
    names("Data", "Job", "Loader", "Model and training loop", "Run (for simulate)", "Ring");
constexpr auto kSyntaxNames = names("", "N", "X", "NAME", "N,...", "NAME,...", "PATH...", "JSON");

class HelpFormatter final : public CLI::Formatter {
  std::string make_option(const CLI::Option* option, bool is_positional) const override {
    std::string name = is_positional ? option->get_name() : "--" + option->get_lnames().front();
    if (option->get_lnames().size() == 2) name.insert(2, "[no-]");
    if (!is_positional) name += " " + option->get_type_name();
    return paragraph(fmt::format("  {:<27} ", name), option->get_description());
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
        name, [&](const std::string& text) { set_key(flags, key, flag_value(key, text)); });
    option->take_last();
  }
  option->description(key_help(key))
      ->type_name(key.key == Key::manifest
                      ? "FILE"
                      : std::string(kSyntaxNames[static_cast<std::size_t>(key.syntax)]))
      ->group(std::string(kTopicTitles[static_cast<std::size_t>(key.topic)]));
}

void add_option(CLI::App& app, const Option& option, Arguments& arguments) {
  const auto record = [&arguments, name = option.name](const std::string& text) {
    arguments.options[name].push_back(text);
  };
  if (option.value.empty()) {
    app.add_flag_callback(
           option.name, [record] { record(""); }, option.help)
        ->type_name("");
  } else {
    app.add_option_function<std::string>(option.name, record, option.help)
        ->type_name(option.value)
        ->trigger_on_parse();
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

std::vector<Option> all_options(const Verb& verb) {
  std::vector<Option> options = verb.options;
  options.push_back(
      {"--format", "NAME",
       fmt::format("One of {} (default: by --out, else text)", fmt::join(kNames<Format>, ", "))});
  options.push_back({"--out", "FILE", "Write the report there, whole or not at all"});
  if (verb.subjects.empty()) return options;
  options.push_back({"--allow", "ID", "Lower a finding to a warning"});
  options.push_back({"--deny", "ID", "Raise a finding to an error"});
  options.push_back(
      {"--budget", "N",
       fmt::format("Intervals and events to spend on a scenario before it is unknown (default: {})",
                   kDefaultBudget)});
  return options;
}

std::optional<Arguments> parse_command_line(const Verb& verb, std::vector<std::string> words) {
  Arguments arguments{verb.name};
  CLI::App app(fmt::format("{}.\n\n  {}\n", verb.summary, verb.example), "lockstep " + verb.name);
  app.formatter(std::make_shared<HelpFormatter>());
  app.allow_extras();
  app.get_help_ptr()->type_name("");
  for (const Option& option : all_options(verb)) add_option(app, option, arguments);
  if (!verb.subjects.empty()) {
    app.add_option("FILE", arguments.files,
                   "Scenario files (.toml, .json, .jsonl), folders of them, or - for JSON Lines on "
                   "standard input. Flags win over files");
  }
  if (verb.takes_data) {
    app.add_option("PATH", arguments.files, "Files, folders or globs, as for one --data");
    add_key(app, info(Key::data), arguments.flags);
  }
  for (const KeyInfo& key : all_keys()) {
    if (std::ranges::any_of(verb.subjects, [&](Subject subject) { return key.describes(subject); }))
      add_key(app, key, arguments.flags);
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
  return arguments;
}

}  // namespace lockstep::cli
