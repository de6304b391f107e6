#include "fuzz/corpus.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "fuzz/oracles/finder.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/keys.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::fuzz {
namespace {

namespace fs = std::filesystem;

void write_ids(JsonWriter& json, std::string_view key, const auto& ids) {
  json.key(key).array(ids, [&](auto id) { json.value(name_of(id)); });
}

void for_each_case(const std::string& folder, const DocumentVisitor& visit) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error || access(folder.c_str(), W_OK) != 0)
    bad_input("--corpus: {} is not a folder that can be written", printable(folder));
  for (const std::string& file : scenario_files_under(folder).files) for_each_document(file, visit);
}

}  // namespace

std::vector<Scenario> read_corpus(const std::string& folder) {
  std::vector<Scenario> cases;
  for_each_case(folder, [&](const Document& document) {
    const Value* run = document.value.find("run");
    if (run == nullptr || run->as_text() == nullptr || *run->as_text() != "script")
      cases.push_back(ScenarioReader().read(document));
  });
  return cases;
}

std::vector<explore::Place> read_corpus_places(const std::string& folder,
                                               const explore::Grid& grid) {
  std::vector<explore::Place> places;
  for_each_case(folder, [&](const Document& document) {
    if (!document.error.empty()) throw InputError(document.error);
    const Value* at = document.value.find("at");
    explore::Place place;
    for (const explore::Axis& axis : grid.axes()) {
      const Value* value = at != nullptr ? at->find(axis.name()) : nullptr;
      const auto index = value != nullptr ? axis.index_of(*value) : std::nullopt;
      if (!index) return;
      place.push_back(*index);
    }
    places.push_back(std::move(place));
  });
  return places;
}

std::string save_to_corpus(const std::string& folder, const Failure& failure,
                           const FuzzGoal& goal) {
  const Value scenario = to_value(failure.scenario);
  const std::string about =
      fmt::format("{}{}{}", failure.id, failure.detail.empty() ? "" : ", as ", failure.detail);
  return save_gate_file(folder, failure.id, to_json(scenario) + goal.subject, about,
                        [&](JsonWriter& json) {
                          if (goal.subject.empty()) {
                            json.field("run", name_of(failure.runner));
                            write_ids(json, "expect", failure.judgement.errors());
                            write_ids(json, "expect_errors", failure.judgement.errors());
                            if (failure.runner == Runner::simulate) json.field("seeds", Count{1});
                            if (goal.find) write_policy(json, policy_for(*goal.find, goal.policy));
                          } else {
                            json.field("run", "subject");
                            if (!goal.make_planner) json.field("command", goal.subject);
                            json.field("folder", way_back_from(folder));
                            if (goal.every_promise) json.field("promises", true);
                            if (!goal.waived.empty()) write_ids(json, "waive", goal.waived);
                          }
                          json.field("scenario", scenario);
                        });
}

std::string save_gate_file(const std::string& folder, std::string_view id,
                           std::string_view identity, std::string_view about,
                           const std::function<void(JsonWriter&)>& write_fields) {
  std::uint64_t hash = 0;
  for (const char byte : identity) hash = scramble(hash + static_cast<unsigned char>(byte));
  const std::string name = fmt::format("{}-{:012x}", id, hash >> 16);
  const fs::path path = fs::path(folder) / (name + ".json");
  if (fs::exists(path)) return path;  // The user may have edited the existing file.

  JsonWriter json;
  json.object([&] {
    json.field("schema", Count{1});
    json.field("name", name);
    json.field("about", fmt::format("Found by fuzzing: {}", about));
    write_fields(json);
  });
  const fs::path draft = fs::path(folder) / fmt::format(".{}-{}", name, getpid());
  std::ofstream file(draft);
  file << json.take() << '\n';
  file.close();
  std::error_code error;
  if (file) fs::rename(draft, path, error);
  if (file && !error) return path;
  fs::remove(draft, error);
  bad_input("cannot write {}", printable(path.string()));
}

void write_policy(JsonWriter& json, const Policy& policy) {
  if (!policy.allow.empty()) write_ids(json, "allow", policy.allow);
  if (!policy.deny.empty()) write_ids(json, "deny", policy.deny);
}

std::string way_back_from(const std::string& folder) {
  return fs::relative(fs::current_path(), folder);
}

}  // namespace lockstep::fuzz
