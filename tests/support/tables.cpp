#include "tests/support/tables.hpp"

#include <set>

#include "commands/command.hpp"
#include "sim/base/json.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::test {

Value TableRow::value() const { return parse_json(json, place); }

Scenario TableRow::scenario() const {
  Scenario keys = scenario_from_json(json);
  if (keys.strategy.empty() && !keys.elements) keys.set(Key::strategy).strategy = "explicit";
  return keys;
}

std::vector<TableRow> recorded(std::string_view prefix) {
  const std::string folder = project_path("tests/data/");
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().string().substr(folder.size());
    if (name.starts_with(prefix) && name.ends_with(".jsonl")) names.insert(name);
  }
  std::vector<TableRow> rows;
  for (const std::string& name : names) {
    const std::string text = bytes_of(folder + name);
    Count line = 0;
    for (const std::string_view json : split(trimmed(text), '\n'))
      rows.push_back({fmt::format("{}:{}", name, ++line), std::string(json)});
  }
  if (rows.empty()) bad_input("no table begins with {}", prefix);
  return rows;
}

Value answer(std::string_view verb, Scenario scenario) {
  std::string json;
  reports::Printer printer(reports::Format::json, verb,
                           [&](std::string_view text) { json += text; });
  printer.print(commands::command_named(verb).answer({.scenario = std::move(scenario)}).report);
  return parse_json(json, verb);
}

}  // namespace lockstep::test
