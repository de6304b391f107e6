#include "sim/model/scenario/reading.hpp"

#include <algorithm>
#include <filesystem>

#include "sim/base/error.hpp"
#include "sim/base/json.hpp"
#include "sim/base/text.hpp"
#include "sim/model/datasets/manifest.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::inline model {
namespace {

constexpr Count kSchema = 1;
constexpr KeySet kFileKeys{Key::data, Key::manifest};

/// Rejects a scenario key that lies beside `scenario`, since ignoring it could call an unsafe job
/// safe. Results have their own `batches` and `declared_steps` fields there.
void reject_misplaced(const Member& member) {
  const KeyInfo* key = find_key(member.name);
  if (key == nullptr || key->key == Key::batches || key->key == Key::declared_steps) return;
  bad_input("{} belongs under `scenario`, not beside it", member.name);
}

std::string manifest_path(const Scenario& scenario, const std::string& folder) {
  if (scenario.manifest.empty()) bad_input("manifest: the path is empty");
  if (scenario.manifest.find("://") != std::string::npos)
    bad_input("manifest: {} is remote; download it first", in_quotes(scenario.manifest));
  return std::filesystem::path(folder) / scenario.manifest;
}

}  // namespace

ReadOptions read_options(const Scenario& scenario) {
  ReadOptions options{.csv_header = scenario.csv_header, .rows_column = scenario.rows_column};
  if (!scenario.given.contains(Key::csv_separator)) return options;
  const std::string& text = scenario.csv_separator;
  if (text == "tab" || text == "\\t") {
    options.csv_separator = '\t';
  } else if (text.size() == 1 && text.find_first_of("\"\r\n") == text.npos) {
    options.csv_separator = text[0];
  } else {
    bad_input("csv_separator must be one character or tab, and no quote or line break, not {}",
              in_quotes(text));
  }
  return options;
}

void require_known_schema(const Value& file) {
  const Value* schema = file.find("schema");
  if (schema != nullptr && (schema->as_whole() == nullptr || *schema->as_whole() != kSchema))
    bad_input("schema is {}, but this release reads schema {}", schema->describe(), kSchema);
}

Scenario read_keys(const Document& document) {
  const Value* inner = document.value.find("scenario");
  const Value& body = inner != nullptr ? *inner : document.value;
  at_line(document, 0, [&] {
    require_known_schema(document.value);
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

Scenario ScenarioReader::read(const Document& document, const Progress& progress) {
  if (!document.error.empty()) throw InputError(document.error);
  Scenario scenario = read_keys(document);
  override_keys(scenario, flags_);
  if ((scenario.given & kFileKeys).empty()) return scenario;
  at_line(document, 0, [&] {
    if ((flags_.given & kFileKeys).empty())
      return use_dataset(scenario, read_dataset(scenario, document.folder, progress));
    const ReadOptions options = read_options(scenario);
    if (!flag_data_ || flag_data_->first != options)
      flag_data_ = {options, read_dataset(scenario, "", progress)};
    use_dataset(scenario, flag_data_->second);
  });
  return scenario;
}

Dataset read_dataset(const Scenario& scenario, const std::string& folder, const Progress& progress,
                     CountsSoFar* so_far) {
  const KeySet given = scenario.given & kFileKeys;
  const Key key = *given.begin();
  if (scenario.given.contains(Key::rows)) bad_input("give rows or {}, not both", info(key).name);
  if (given == kFileKeys) bad_input("give data or manifest, not both");
  const ReadOptions options = read_options(scenario);
  return key == Key::data ? count_data(scenario.data, folder, progress, options, so_far)
                          : read_manifest(manifest_path(scenario, folder), options.rows_column);
}

void use_dataset(Scenario& scenario, Dataset data) {
  for (const Key key : kFileKeys) unset_key(scenario, key);
  scenario.files = std::move(data.files);
  scenario.data_notes = {std::move(data.passed_over), std::move(data.rows_column),
                         std::move(data.listed_twice)};
  scenario.set(Key::rows).rows.clear();
  for (const DataFile& file : scenario.files) scenario.rows.push_back(file.rows);
  if (std::ranges::any_of(scenario.files, &DataFile::begins_empty))
    scenario.set(Key::begins_empty).begins_empty = true;
}

Scenario scenario_from_json(std::string_view text) {
  return ScenarioReader().read({.value = parse_json(text, "scenario")});
}

}  // namespace lockstep::inline model
