#include "fuzz/corpus.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/keys.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

std::string gate_file(const Failure& failure, const std::string& name, const Scenario& scenario,
                      const Policy& policy) {
  JsonWriter json;
  const auto write_ids = [&](std::string_view key, FindingIds ids) {
    json.key(key).array(ids, [&](FindingId id) { json.value(name_of(id)); });
  };
  json.object([&] {
    json.field("schema", Count{1});
    json.field("name", name);
    json.field("about", fmt::format("Found by fuzzing: {}{}{}", failure.id,
                                    failure.detail.empty() ? "" : ", as ", failure.detail));
    json.field("run", name_of(failure.runner));
    write_ids("expect", failure.judgement.errors());
    write_ids("expect_errors", failure.judgement.errors());
    if (failure.runner == Runner::simulate) json.field("seeds", Count{1});
    if (!policy.allow.empty()) write_ids("allow", policy.allow);
    if (!policy.deny.empty()) write_ids("deny", policy.deny);
    json.field("scenario", to_value(scenario));
  });
  return json.take() + '\n';
}

}  // namespace

std::vector<Scenario> read_corpus(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error || access(folder.c_str(), W_OK) != 0)
    bad_input("--corpus: {} is not a folder that can be written", printable(folder));
  std::vector<Scenario> cases;
  for (const std::string& file : scenario_files_under(folder).files) {
    for_each_document(
        file, [&](const Document& document) { cases.push_back(ScenarioReader().read(document)); });
  }
  return cases;
}

std::string save_to_corpus(const std::string& folder, const Failure& failure,
                           const Policy& policy) {
  Scenario scenario = failure.scenario;
  if (!is_ring(scenario) && scenario.strategy.empty())
    scenario.set(Key::strategy).strategy = strategies::kReference.name;
  std::uint64_t hash = 0;
  for (const char byte : to_json(to_value(scenario)))
    hash = scramble(hash + static_cast<unsigned char>(byte));
  const std::string name = fmt::format("{}-{:012x}", failure.id, hash >> 16);
  const fs::path path = fs::path(folder) / (name + ".json");
  if (fs::exists(path)) return path;  // The user may have edited the existing file.

  const fs::path draft = fs::path(folder) / fmt::format(".{}-{}", name, getpid());
  std::ofstream file(draft);
  file << gate_file(failure, name, scenario, policy);
  file.close();
  std::error_code error;
  if (file) fs::rename(draft, path, error);
  if (file && !error) return path;
  fs::remove(draft, error);
  bad_input("cannot write {}", printable(path.string()));
}

}  // namespace lockstep::fuzz
