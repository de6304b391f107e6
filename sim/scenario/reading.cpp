#include "sim/scenario/reading.hpp"

#include <algorithm>
#include <filesystem>

#include "sim/datasets/manifest.hpp"
#include "sim/scenario/keys.hpp"
#include "sim/support/error.hpp"
#include "sim/support/json.hpp"
#include "sim/support/text.hpp"

namespace lockstep {
namespace {

constexpr Count kSchema = 1;

/// Results and table rows have fields of their own beside `scenario`. Any other key there was
/// misplaced, and to pass over it could call a job safe that is not.
void reject_misplaced(const Member& member) {
  const KeyInfo* key = find_key(member.name);
  if (key == nullptr || key->key == Key::batches || key->key == Key::declared_steps) return;
  bad_input("{} belongs under `scenario`, not beside it", member.name);
}

void require_known_schema(const Value& schema) {
  if (schema.as_whole() == nullptr || *schema.as_whole() != kSchema) {
    bad_input("schema is {}, but this release reads schema {}", schema.describe(), kSchema);
  }
}

std::string manifest_path(const Scenario& scenario, const std::string& folder) {
  if (scenario.manifest.empty()) bad_input("manifest: the path is empty");
  if (scenario.manifest.find("://") != std::string::npos)
    bad_input("manifest: {} is remote; download it first", in_quotes(scenario.manifest));
  return std::filesystem::path(folder) / scenario.manifest;
}

}  // namespace

Scenario read_keys(const Document& document) {
  const Value* inner = document.value.find("scenario");
  const Value& body = inner != nullptr ? *inner : document.value;
  at_line(document, 0, [&] {
    if (const Value* schema = document.value.find("schema")) require_known_schema(*schema);
    if (body.as_object() == nullptr)
      bad_input("a scenario is an object of keys, not {}", body.describe());
  });
  if (inner != nullptr) {
    for (const Member& member : *document.value.as_object()) {
      at_line(document, member.line, [&] { reject_misplaced(member); });
    }
  }

  Scenario scenario;
  for (const Member& member : *body.as_object()) {
    if (inner == nullptr && member.name == "schema") continue;
    at_line(document, member.line,
            [&] { set_key(scenario, key_named(member.name), member.value); });
  }
  return scenario;
}

Scenario read_scenario(const Document& document, const Scenario& flags, const Progress& progress) {
  if (!document.error.empty()) throw InputError(document.error);
  Scenario scenario = read_keys(document);
  override_keys(scenario, flags);
  at_line(document, 0, [&] { count_rows(scenario, document.folder, progress); });
  return scenario;
}

void count_rows(Scenario& scenario, const std::string& folder, const Progress& progress) {
  const KeySet counted = scenario.given & KeySet{Key::data, Key::manifest};
  if (counted.empty()) return;
  const Key key = *counted.begin();
  if (scenario.given.contains(Key::rows)) bad_input("give rows or {}, not both", info(key).name);
  if (counted != KeySet{key}) bad_input("give data or manifest, not both");
  use_dataset(scenario, key == Key::data ? count_data(scenario.data, folder, progress)
                                         : Dataset{read_manifest(manifest_path(scenario, folder))});
  unset_key(scenario, key);
}

void use_dataset(Scenario& scenario, Dataset data) {
  scenario.files = std::move(data.files);
  scenario.passed_over = std::move(data.passed_over);
  scenario.set(Key::rows).rows.clear();
  for (const DataFile& file : scenario.files) scenario.rows.push_back(file.rows);
  if (std::ranges::any_of(scenario.files, &DataFile::begins_empty))
    scenario.set(Key::begins_empty).begins_empty = true;
}

Scenario scenario_from_json(std::string_view text) {
  return read_scenario({.value = parse_json(text, "scenario")}, {});
}

}  // namespace lockstep
