#include "fuzz/oracles/finder.hpp"

#include "sim/scenario/keys.hpp"

namespace lockstep {
namespace {

using enum FindingId;

constexpr FindingIds kOfResumes{resume_skips_rows, resume_repeats_rows};
constexpr FindingIds kOfSessions{session_throttled, session_failed};
constexpr FindingIds kOfRuns =
    kOfResumes | kOfSessions | FindingIds{collective_timeout, collective_mismatch, epoch_drift};

KeySet keys_about(Topic topic) {
  KeySet keys;
  for (const KeyInfo& key : all_keys()) {
    if (key.topic == topic) keys.insert(key.key);
  }
  return keys;
}

}  // namespace

Runner runner_for(FindingId id, const Scenario& fixed) {
  if (name_of(id).starts_with("ring-")) return Runner::ring;
  return kOfRuns.contains(id) || !(fixed.given & keys_about(Topic::run)).empty() ? Runner::simulate
                                                                                 : Runner::check;
}

Policy policy_for(FindingId id, Policy policy) {
  if (FindingIds{accum_leftover, worker_skew, ignored_setting}.contains(id)) policy.deny.insert(id);
  return policy;
}

Space space_for(FindingId id, Scenario fixed) {
  const bool is_of_rings = runner_for(id, fixed) == Runner::ring;
  KeySet excluded{Key::declared_steps, Key::limit_batches, Key::max_unread,
                  Key::max_repeated,   Key::needs_rows,    Key::checkpoint,
                  Key::shuffle_shards, Key::timeout_s,     Key::endless};
  if (!kOfRuns.contains(id)) excluded = excluded | keys_about(Topic::run);
  if (id != session_failed) excluded.insert(Key::session_fails);
  // A question about one rule is not answered by a buffer that defeats them all.
  if (fixed.checkpoint_rule) excluded.insert(Key::shuffle_buffer);
  return {std::move(fixed),        excluded, !is_of_rings, is_of_rings, kOfResumes.contains(id),
          kOfSessions.contains(id)};
}

Finder::Finder(FindingId id, Runner runner, const Policy& policy)
    : id_(id), runner_(runner), policy_(policy) {
  // Fixed keys may make every case large, so this is wider than what a campaign plays.
  if (policy.budget == kDefaultBudget)
    policy_.budget = runner == Runner::simulate ? 200'000 : 20'000'000;
}

Violations Finder::judge(const Scenario& scenario) {
  if (!judge_with(runner_, scenario, policy_).errors().contains(id_)) return {};
  return {{.id = std::string(name_of(id_)), .is_fatal = true}};
}

}  // namespace lockstep
