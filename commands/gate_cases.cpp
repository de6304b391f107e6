#include "commands/gate_cases.hpp"

#include <numeric>
#include "commands/gate_sweep.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/explore/judge_with.hpp"
#include "sim/model/loaders/job.hpp"
#include "sim/model/scenario/reading.hpp"
#include "sim/ring/ring.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::commands {
namespace {

constexpr auto kGateKeys = names("name", "about", "run", "expect", "expect_errors", "allow", "deny",
                                 "seeds", "min_rows", "scenario");

FindingIds ids_of(const Value& value, std::string_view key) {
  if (value.as_array() == nullptr)
    bad_input("{} must be a list of finding ids, not {}", key, value.describe());
  FindingIds ids;
  for (const Value& id : *value.as_array())
    ids.insert(named<FindingId>("finding", text_of(id, key)));
  return ids;
}

void read_member(const Member& member, GateCase& gate, Policy& policy) {
  const auto& [key, value, line] = member;
  if (key == "name") {
    gate.name = text_of(value, key);
  } else if (key == "about") {
    gate.about = text_of(value, key);
  } else if (key == "run") {
    if (gate.program.empty())
      gate.runner = static_cast<Runner>(
          index_of("run", text_of(value, key),
                   names("check", "simulate", "ring", "sweep", "script", "subject")));
  } else if (key == "expect") {
    gate.expect = ids_of(value, key);
  } else if (key == "expect_errors") {
    gate.expect_errors = ids_of(value, key);
  } else if (key == "allow") {
    policy.allow = policy.allow | ids_of(value, key);
  } else if (key == "deny") {
    policy.deny = policy.deny | ids_of(value, key);
  } else if (key == "seeds") {
    gate.seeds = whole_number(value, key, 1, simulate::kMaxSeeds);
  } else if (key == "min_rows") {
    if (!gate.program.empty() && gate.program != "sweep")
      bad_input("min_rows is for a scenario, and not for a {}", gate.program);
    gate.min_rows = whole_number(value, key, 0, kMaxCount);
  } else if (std::ranges::count(kSweepKeys, key) > 0) {
    if (gate.program != "sweep") bad_input(R"({} needs run = "sweep")", key);
  } else if (key != "scenario" &&
             (gate.program.empty() || gate.program == "sweep" || !is_program_key(key))) {
    unknown_name("key", key, kGateKeys);
  }
}

/// A bare scenario has no gate keys. The extra fields of a saved result or table row are skipped.
void read_header(const Document& document, GateCase& gate, Policy& policy) {
  const Value& file = document.value;
  if (file.find("scenario") == nullptr && gate.program.empty()) return;
  const bool has_other_fields =
      std::ranges::any_of(names("verdict", "batches", "chunks", "outcome", "error", "replay"),
                          [&](std::string_view field) { return file.find(field) != nullptr; });
  for (const Member& member : *file.as_object()) {
    const bool known = std::ranges::find(kGateKeys, member.name) != kGateKeys.end();
    if (member.name == "schema" || (has_other_fields && !known)) continue;
    at_line(document, member.line, [&] { read_member(member, gate, policy); });
  }
}

/// Corpus files from release 0.1.0 have no `expect_errors`. They were judged with one seed, and
/// with row budgets that allowed any loss in so small a case, so this function restores both.
void migrate_first_corpus(const Value& file, GateCase& gate, Policy& policy) {
  if (!gate.about.starts_with("Found by fuzzing: ") || file.find("expect_errors") != nullptr)
    return;
  gate.seeds = gate.seeds.value_or(1);
  policy.allow =
      policy.allow | (FindingIds{FindingId::unread_rows, FindingId::repeated_rows} - gate.expect);
}

/// The result is true if some dataset would make the finding only a warning under these keys.
bool may_be_warning(FindingId id, const Scenario& keys, const Policy& policy) {
  if (policy.allow.contains(id) || policy.deny.contains(id)) return !policy.deny.contains(id);
  switch (id) {
    case FindingId::unread_rows:
      return keys.max_unread.value_or(keys.mode == Mode::predict ? 0 : 1) > 0;
    case FindingId::repeated_rows: return keys.max_repeated != 0;
    case FindingId::unequal_steps: {
      const Loop loop(keys);
      return loop.joins || loop.tolerates_drift ||
             (keys.mode != Mode::predict && !loop.meets_on_every_batch());
    }
    case FindingId::epoch_drift: return Loop(keys).tolerates_drift;
    case FindingId::small_batch: return keys.smallest_batch() == 1;
    case FindingId::empty_pass: return !keys.checkpoint.empty();
    case FindingId::wrong_length:
      return !keys.declared_steps &&
             (keys.strategy.empty() || !strategy_named(keys.strategy).length_excuse.empty());
    default: return family_of(id) == Family::warning;
  }
}

/// This function finds the file's errors without any overriding flags. It finds none if the file is
/// incomplete, or if it takes its rows from data files, which may have changed since.
FindingIds errors_as_written(const GateCase& gate, const Scenario& keys, const Policy& policy) try {
  if (keys.given.contains(Key::data) || keys.given.contains(Key::manifest)) return {};
  return explore::judge_with(gate.runner, keys, policy, gate.seeds).errors();
} catch (const InputError&) {
  return {};
}

/// An id in `expect` excuses an error only if the file's author must have meant an error.
FindingIds excused_errors(const GateCase& gate, const Scenario& keys, const Policy& policy) {
  FindingIds excused = gate.expect | gate.expect_errors;
  FindingIds ambiguous;
  for (const FindingId id : (gate.expect - gate.expect_errors) & gate.judgement.errors()) {
    if (may_be_warning(id, keys, policy)) ambiguous.insert(id);
  }
  if (ambiguous.empty()) return excused;
  return excused - (ambiguous - errors_as_written(gate, keys, policy));
}

bool is_sweep(const Document& document) {
  const Value* run = document.value.find("run");
  return run != nullptr && run->as_text() != nullptr && *run->as_text() == "sweep" &&
         document.value.find("scenario") != nullptr;
}

void hold_to_min_rows(GateCase& gate) {
  const std::vector<Count>& rows = gate.scenario.rows;
  const Count total = std::accumulate(rows.begin(), rows.end(), Count{0}, saturating_add);
  if (total < gate.min_rows)
    gate.problem = fmt::format("the data has {}, and min_rows is {}",
                               reports::counted(total, "row"), reports::number(gate.min_rows));
}

void run_sweep_case(const Document& document, const Policy& own, GateCase& gate,
                    const std::atomic<bool>* stop) {
  run_gate_sweep(document, gate, stop);
  gate.excused = gate.expect_errors;
  for (const FindingId id : gate.expect) {
    if (!may_be_warning(id, gate.scenario, own)) gate.excused.insert(id);
  }
}

void run_program_case(const Document& document, GatePrograms& programs, const Policy& policy,
                      GateCase& gate) {
  Policy own;
  read_header(document, gate, own);
  gate.policy = {own.allow | policy.allow, own.deny | policy.deny, policy.budget};
  at_line(document, 0, [&] {
    require_known_schema(document.value);
    programs.run(document, gate);
  });
  // Whether such a finding is an error depends on the script's data, so only `expect_errors` tells.
  constexpr FindingIds kByBudget{FindingId::unread_rows, FindingId::repeated_rows};
  gate.excused = (gate.expect - kByBudget) | gate.expect_errors;
}

}  // namespace

GateCase run_gate_case(const Document& document, ScenarioReader& reader, GatePrograms& programs,
                       const Policy& policy, const std::atomic<bool>* stop) {
  GateCase gate{.name = document.place(), .place = document.place(), .origin = document.origin()};
  try {
    if (const Value* name = document.value.find("name"); name && name->as_text())
      gate.name = *name->as_text();
    throw_if_stopped(stop);
    gate.program = program_of(document);
    if (!gate.program.empty()) {
      run_program_case(document, programs, policy, gate);
      return gate;
    }
    if (is_sweep(document)) gate.program = "sweep";
    gate.scenario = reader.read(document, [stop](Count, Count) { throw_if_stopped(stop); });
    Policy own{.budget = policy.budget};
    read_header(document, gate, own);
    if (reader.flags().given.empty()) migrate_first_corpus(document.value, gate, own);
    gate.policy = {own.allow | policy.allow, own.deny | policy.deny, policy.budget};
    hold_to_min_rows(gate);
    at_line(document, 0, [&] {
      if (gate.program == "sweep") return run_sweep_case(document, own, gate, stop);
      gate.scenario = gate.runner == Runner::ring ? ring::Ring(gate.scenario).scenario()
                                                  : Job(gate.scenario).scenario();
      gate.judgement = explore::judge_with(gate.runner, gate.scenario, gate.policy, gate.seeds);
      gate.excused = excused_errors(gate, read_keys(document), own);
    });
  } catch (const InputError& error) {
    gate.error = error.what();
  } catch (const Interrupted&) {
    gate.was_interrupted = true;
    gate.problem = "the gate was interrupted before this case had a result";
  }
  return gate;
}

}  // namespace lockstep::commands
