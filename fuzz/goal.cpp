#include "fuzz/goal.hpp"

#include "fuzz/oracles/finder.hpp"
#include "fuzz/oracles/own_oracle.hpp"
#include "fuzz/subjects/subject_oracle.hpp"
#include "sim/base/error.hpp"
#include "sim/model/scenario/flags.hpp"

namespace lockstep::fuzz {
namespace {

Space subject_space(Scenario fixed) {
  if (const KeySet others = fixed.given - kSubjectKeys; !others.empty()) {
    bad_input(
        "{} cannot be fixed for a subject, which is told only rows, world_size, num_workers, "
        "batch_size, mode, min_batch_size and drop_last",
        info(*others.begin()).name);
  }
  Space space{std::move(fixed)};
  for (const KeyInfo& key : all_keys()) {
    if (!kSubjectKeys.contains(key.key)) space.excluded.insert(key.key);
  }
  return space;
}

bool fixes_a_ring(const Scenario& fixed) {
  return !(fixed.given & keys_about(Topic::ring)).empty();
}

void append(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace

Space space_of(const FuzzGoal& goal) {
  if (int{goal.find.has_value()} + int{!goal.subject.empty()} + int{!goal.mutant.empty()} > 1) {
    bad_input("give one of --find, --subject and --mutants, not several");
  }
  Scenario fixed = goal.fixed;
  unset_key(fixed, Key::seed);
  if (!goal.subject.empty()) return subject_space(std::move(fixed));

  const bool every_strategy = fixed.strategy == "all";
  if (every_strategy) unset_key(fixed, Key::strategy);
  Space space{.fixed = fixed,
              .jobs = !fixes_a_ring(fixed),
              .rings = fixed.given.empty() || fixes_a_ring(fixed)};
  if (goal.find) space = space_for(*goal.find, fixed);
  if (!goal.mutant.empty()) {
    const Part part = mutant_named(goal.mutant).part;
    space = {.fixed = fixed,
             .jobs = part != Part::ring,
             .rings = part == Part::ring,
             .always_restarts = part == Part::resume,
             .always_sessions = part == Part::sessions,
             .always_loops = is_of_loops(part)};
    // Listed batches reach uneven ranks soonest.
    if (is_of_loops(part) && !every_strategy && !fixed.given.contains(Key::strategy)) {
      fixed.set(Key::strategy).strategy = strategies::kExplicit.name;
      space.fixed = fixed;
    }
  }
  require_subject(fixed, space.jobs ? Subject::job : Subject::ring);
  if (space.jobs && !every_strategy && !fixed.given.contains(Key::strategy))
    space.fixed.set(Key::strategy).strategy = strategies::kReference.name;
  if (!space.fixed.strategy.empty()) strategy_named(space.fixed.strategy);
  return space;
}

std::unique_ptr<Oracle> oracle_of(const FuzzGoal& goal, const std::atomic<bool>* stop) {
  if (goal.find)
    return std::make_unique<Finder>(*goal.find, runner_for(*goal.find, goal.fixed),
                                    policy_for(*goal.find, goal.policy));
  if (goal.make_planner) return std::make_unique<SubjectOracle>(goal.make_planner());
  if (!goal.subject.empty())
    return std::make_unique<SubjectOracle>(
        planner_process(goal.subject, goal.subject_timeout_s, stop));
  return std::make_unique<OwnOracle>(goal.mutant.empty() ? nullptr : &mutant_named(goal.mutant));
}

Violations judge(const FuzzGoal& goal, Oracle& oracle, const Scenario& scenario) {
  Violations violations = oracle.judge(scenario);
  for (const Promise promise : goal.waived)
    std::erase_if(violations, [&](const Violation& each) { return each.id == name_of(promise); });
  return violations;
}

Failure describe_failure(const FuzzGoal& goal, const Violation& violation,
                         const Scenario& scenario) {
  const bool of_subject = !goal.subject.empty();
  Failure failure{violation.id, violation.detail,
                  of_subject ? as_subject_sees_it(scenario) : scenario};
  const Policy policy =
      goal.find ? policy_for(*goal.find, goal.policy) : Policy{.budget = 10'000'000};
  failure.runner = goal.find           ? runner_for(*goal.find, goal.fixed)
                   : is_ring(scenario) ? Runner::ring
                                       : runner_for(FindingId::empty_pass, scenario);

  // A subject's failing case is recorded with the reference planner's judgement of it.
  Scenario own = failure.scenario;
  if (of_subject) own.set(Key::strategy).strategy = strategies::kReference.name;
  if (violation.id != "internal-error")
    failure.judgement = explore::judge_with(failure.runner, own, policy, 1);

  if (goal.make_planner) failure.function = goal.subject;
  failure.replay = {"lockstep", goal.find ? std::string(name_of(failure.runner)) : "fuzz"};
  if (!goal.find) failure.replay.emplace_back("--replay");
  if (of_subject) append(failure.replay, {"--subject", goal.subject});
  if (violation.is_slow)
    append(failure.replay, {"--subject-timeout", fmt::format("{}", goal.subject_timeout_s)});
  if (!goal.mutant.empty()) append(failure.replay, {"--mutant", goal.mutant});
  for (const Promise promise : goal.waived)
    append(failure.replay, {"--allow", std::string(name_of(promise))});
  if (goal.find && policy.budget != kDefaultBudget)
    append(failure.replay, {"--budget", std::to_string(policy.budget)});
  for (const FindingId id : policy.allow)
    append(failure.replay, {"--allow", std::string(name_of(id))});
  for (const FindingId id : policy.deny)
    append(failure.replay, {"--deny", std::string(name_of(id))});
  append(failure.replay, to_flags(failure.scenario));
  return failure;
}

}  // namespace lockstep::fuzz
