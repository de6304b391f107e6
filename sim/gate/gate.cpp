#include "sim/gate/gate.hpp"

#include "sim/check/checker.hpp"
#include "sim/ring/ring.hpp"
#include "sim/scenario/reading.hpp"
#include "sim/simulate/simulate.hpp"
#include "sim/support/error.hpp"
#include "sim/support/text.hpp"

namespace lockstep {
namespace {

constexpr auto kGateKeys =
    names("name", "about", "run", "expect", "allow", "deny", "seeds", "scenario");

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
    gate.runner = named<Runner>("run", text_of(value, key));
  } else if (key == "expect") {
    gate.expect = ids_of(value, key);
  } else if (key == "allow") {
    policy.allow = policy.allow | ids_of(value, key);
  } else if (key == "deny") {
    policy.deny = policy.deny | ids_of(value, key);
  } else if (key == "seeds") {
    gate.seeds = whole_number(value, key, 1, kMaxSeeds);
  } else if (key != "scenario") {
    unknown_name("key", key, kGateKeys);
  }
}

/// A result or a table row has fields of its own, and a bare scenario has none for the gate.
void read_header(const Document& document, GateCase& gate, Policy& policy) {
  const Value& file = document.value;
  if (file.find("scenario") == nullptr) return;
  const bool has_other_fields =
      std::ranges::any_of(names("verdict", "batches", "chunks", "outcome", "error", "replay"),
                          [&](std::string_view field) { return file.find(field) != nullptr; });
  for (const Member& member : *file.as_object()) {
    const bool known = std::ranges::find(kGateKeys, member.name) != kGateKeys.end();
    if (member.name == "schema" || (has_other_fields && !known)) continue;
    at_line(document, member.line, [&] { read_member(member, gate, policy); });
  }
}

}  // namespace

Judgement judge_with(Runner runner, const Scenario& scenario, const Policy& policy, Count seeds) {
  if (runner == Runner::ring) return check_ring(Ring(scenario), policy).judgement;
  const Job job(scenario);
  return runner == Runner::check ? check(job, policy).judgement
                                 : simulate(job, {.policy = policy, .seeds = seeds}).judgement;
}

FindingIds GateCase::missing() const {
  FindingIds ids = expect;
  for (const Finding& finding : judgement.findings) ids.erase(finding.id);
  return ids;
}

bool GateCase::passed() const {
  return error.empty() && judgement.verdict() != Verdict::unknown && missing().empty() &&
         unexpected().empty();
}

bool GateResult::has_bad_input() const {
  return std::ranges::any_of(cases, [](const GateCase& gate) { return !gate.error.empty(); });
}

GateCase run_gate_case(const Document& document, const Scenario& flags, const Policy& policy) {
  GateCase gate{.name = document.place(), .place = document.place()};
  try {
    gate.scenario = read_scenario(document, flags);
    gate.policy = policy;
    read_header(document, gate, gate.policy);
    at_line(document, 0, [&] {
      gate.scenario = gate.runner == Runner::ring ? Ring(gate.scenario).scenario()
                                                  : Job(gate.scenario).scenario();
      gate.judgement = judge_with(gate.runner, gate.scenario, gate.policy, gate.seeds);
    });
  } catch (const InputError& error) {
    gate.error = error.what();
  }
  return gate;
}

}  // namespace lockstep
