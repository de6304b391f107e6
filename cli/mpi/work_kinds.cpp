#include "cli/mpi/work_kinds.hpp"

#include <nlohmann/json.hpp>

#include "commands/stored_types.hpp"
#include "fuzz/case_blocks.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/explore/sweep/sweep_blocks.hpp"
#include "sim/model/scenario/keys.hpp"
#include "sim/model/scenario/reading.hpp"

using Json = nlohmann::json;

// Only the fields listed here are sent between processes, so add any new field of these types.
namespace lockstep::inline model {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataFile, path, rows, entry, begins_empty)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Policy, allow, deny, budget)
}  // namespace lockstep::inline model

namespace lockstep::explore {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Method, by, promises, policy)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SweepBlockResult, tally, points, reasons)
}  // namespace lockstep::explore

namespace lockstep::fuzz {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuzzGoal, mutant, subject, subject_timeout_s, every_promise,
                                   of_rings, bounds, waived, policy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Violation, id, detail, is_fatal, is_slow, answer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseResult, edges, violations, refusal)
}  // namespace lockstep::fuzz

namespace lockstep::cli {
namespace {

Json write_sweep(const std::any& task) {
  const auto& [grid, method, lists_points, first_point] =
      std::any_cast<const explore::SweepBlocks&>(task);
  std::vector<std::string> vary;
  for (const explore::Axis& axis : grid.axes()) vary.push_back(axis.text());
  return {{"base", to_json(to_value(grid.base()))},
          {"files", grid.base().files},
          {"listed_twice", grid.base().data_notes.listed_twice},
          {"vary", vary},
          {"method", method},
          {"lists_points", lists_points},
          {"first_point", first_point}};
}

MakeWorker read_sweep(const Json& task) {
  Scenario base = scenario_from_json(task.at("base").get<std::string>());
  task.at("files").get_to(base.files);
  task.at("listed_twice").get_to(base.data_notes.listed_twice);
  const explore::SweepBlocks blocks{explore::Grid(std::move(base), task.at("vary")),
                                    task.at("method"), task.at("lists_points"),
                                    task.at("first_point")};
  return [blocks] { return blocks.worker(); };
}

Json write_campaign(const std::any& task) {
  const auto& [goal, cases, first] = std::any_cast<const fuzz::CaseBlocks&>(task);
  Json json{
      {"goal", goal}, {"cases", cases}, {"first", first}, {"fixed", to_json(to_value(goal.fixed))}};
  if (goal.find) json["find"] = *goal.find;
  return json;
}

MakeWorker read_campaign(const Json& task) {
  fuzz::CaseBlocks blocks{task.at("goal"), task.at("cases"), task.at("first")};
  blocks.goal.fixed = scenario_from_json(task.at("fixed").get<std::string>());
  if (task.contains("find")) blocks.goal.find = task.at("find").get<FindingId>();
  return [blocks] { return blocks.worker(); };
}

template <class Task, class Result>
WorkKind kind_of(Json (*write_task)(const std::any&), MakeWorker (*read_task)(const Json&)) {
  return {&typeid(Task), write_task, read_task,
          [](const std::any& result) -> Json { return std::any_cast<const Result&>(result); },
          [](const Json& result) -> std::any { return result.get<Result>(); }};
}

}  // namespace

std::span<const WorkKind> work_kinds() {
  static const std::array kinds{
      kind_of<explore::SweepBlocks, explore::SweepBlockResult>(write_sweep, read_sweep),
      kind_of<fuzz::CaseBlocks, std::vector<fuzz::CaseResult>>(write_campaign, read_campaign)};
  return kinds;
}

}  // namespace lockstep::cli
