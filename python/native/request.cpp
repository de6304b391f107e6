#include "python/native/request.hpp"

#include "sim/base/arithmetic.hpp"
#include "sim/base/json.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::python {
namespace {

constexpr std::string_view kOrigin = "arguments";

Document document_of(const Value& value) { return {.value = parse_json(to_json(value), kOrigin)}; }

Document only_document(const std::string& path) {
  std::optional<Document> only;
  for_each_document(path, [&](Document& document) {
    if (only) bad_input("{} holds more than one scenario", printable(path));
    only = std::move(document);
  });
  return std::move(only.value());
}

}  // namespace

commands::Request read_request(const commands::Command& command, std::string_view json,
                               const Progress& progress) {
  const Value call = parse_json(json, kOrigin);
  commands::Request request{
      .scenario = read_keys(document_of(*call.find("keys"))),
      .host = {.progress = [progress](const std::string&) { return progress; }}};
  for (const commands::Option& option : command.all_options()) {
    if (const Value* value = call.find("options")->find(option.name))
      request.options.add(option, *value, option.name);
  }
  using Paths = commands::Command::Paths;
  if (command.paths == Paths::gate_files || command.paths == Paths::script ||
      command.paths == Paths::logs) {
    for (const Value& path : *call.find("files")->as_array())
      request.files.push_back(text_of(path, "a path"));
    return request;
  }
  if (command.paths == Paths::data) return request;
  const Value& base = *call.find("base");
  const std::string* path = base.as_text();
  request.scenario =
      ScenarioReader(std::move(request.scenario))
          .read(path != nullptr ? only_document(*path) : document_of(base), progress);
  return request;
}

}  // namespace lockstep::python
