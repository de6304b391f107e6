#include "fuzz/oracles/finder.hpp"

#include "sim/model/scenario/keys.hpp"

namespace lockstep::fuzz {
namespace {

bool needs_simulation(FindingId id) {
  return EnumSet{Family::run, Family::resume, Family::session}.contains(family_of(id));
}

}  // namespace

Runner runner_for(FindingId id, const Scenario& fixed) {
  if (family_of(id) == Family::ring) return Runner::ring;
  return needs_simulation(id) || !(fixed.given & keys_about(Topic::run)).empty() ? Runner::simulate
                                                                                 : Runner::check;
}

Policy policy_for(FindingId id, Policy policy) {
  if (family_of(id) == Family::warning) policy.deny.insert(id);
  return policy;
}

Space space_for(FindingId id, Scenario fixed) {
  const bool is_of_rings = runner_for(id, fixed) == Runner::ring;
  KeySet excluded{Key::declared_steps, Key::limit_batches, Key::max_unread,     Key::max_repeated,
                  Key::needs_rows,     Key::checkpoint,    Key::shuffle_shards, Key::timeout_s,
                  Key::endless,        Key::stop_together};
  if (!needs_simulation(id)) excluded = excluded | keys_about(Topic::run);
  if (id != FindingId::session_failed) excluded.insert(Key::session_fails);
  // A shuffle buffer breaks every checkpoint rule, so it would say nothing about the fixed one.
  if (fixed.checkpoint_rule) excluded.insert(Key::shuffle_buffer);
  return {.fixed = std::move(fixed),
          .excluded = excluded,
          .jobs = !is_of_rings,
          .rings = is_of_rings,
          .predicts = id != FindingId::unequal_steps,  // No loader promises equal steps there.
          .always_restarts = family_of(id) == Family::resume,
          .always_sessions = family_of(id) == Family::session};
}

Finder::Finder(FindingId id, Runner runner, const Policy& policy)
    : id_(id), runner_(runner), policy_(policy) {
  // Fixed keys may make every case large, so these budgets are larger than OwnOracle's.
  if (policy.budget == kDefaultBudget)
    policy_.budget = runner == Runner::simulate ? 200'000 : 20'000'000;
}

Violations Finder::judge(const Scenario& scenario) {
  if (!explore::judge_with(runner_, scenario, policy_, 1).errors().contains(id_)) return {};
  return {{.id = std::string(name_of(id_)), .is_fatal = true}};
}

}  // namespace lockstep::fuzz
