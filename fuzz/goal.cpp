#include "fuzz/goal.hpp"

#include "fuzz/oracles/finder.hpp"
#include "fuzz/oracles/own_oracle.hpp"
#include "fuzz/subjects/ring_subject.hpp"
#include "fuzz/subjects/subject_oracle.hpp"
#include "sim/base/error.hpp"
#include "sim/model/scenario/flags.hpp"

namespace lockstep::fuzz {
namespace {

Space subject_space(Scenario fixed, bool of_rings) {
  // Release 0.1.0 saved a subject's failures under this strategy.
  if (fixed.strategy == strategies::kReference.name) unset_key(fixed, Key::strategy);
  const KeySet told = of_rings ? kRingSubjectKeys : kSubjectKeys;
  if (const KeySet others = fixed.given - told; !others.empty()) {
    bad_input(
        "{} cannot be fixed for a subject, which is told only {}", info(*others.begin()).name,
        of_rings ? "elements, world_size and element_bytes"
                 : "rows, world_size, num_workers, batch_size, mode, min_batch_size and drop_last");
  }
  Space space{
      .fixed = std::move(fixed), .jobs = !of_rings, .rings = of_rings, .is_for_subject = true};
  for (const KeyInfo& key : all_keys()) {
    if (!told.contains(key.key)) space.excluded.insert(key.key);
  }
  return space;
}

bool fixes_a_ring(const Scenario& fixed) {
  return !(fixed.given & keys_about(Topic::ring)).empty();
}

void append(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

bool is_of_rings(const FuzzGoal& goal) { return goal.of_rings || fixes_a_ring(goal.fixed); }

Space unbounded_space(const FuzzGoal& goal) {
  if (int{goal.find.has_value()} + int{!goal.subject.empty()} + int{!goal.mutant.empty()} > 1) {
    bad_input("give one of --find, --subject and --mutants, not several");
  }
  Scenario fixed = goal.fixed;
  unset_key(fixed, Key::seed);
  if (!goal.subject.empty()) return subject_space(std::move(fixed), is_of_rings(goal));

  const bool every_strategy = fixed.strategy == "all";
  if (every_strategy) unset_key(fixed, Key::strategy);
  const bool is_mix = fixed.given.contains(Key::mix_weights) || fixed.given.contains(Key::mix_rows);
  if (is_mix && !fixed.given.contains(Key::strategy))
    fixed.set(Key::strategy).strategy = strategies::kExactStream.name;
  Space space{.fixed = fixed,
              .jobs = !is_of_rings(goal),
              .rings = (fixed.given.empty() && goal.bounds.empty()) || is_of_rings(goal)};
  if (goal.find) space = space_for(*goal.find, fixed);
  if (!goal.mutant.empty()) {
    const Part part = mutant_named(goal.mutant).part;
    space = {.fixed = fixed,
             .jobs = part != Part::ring,
             .rings = part == Part::ring,
             .always_restarts = part == Part::resume || part == Part::stream,
             .always_sessions = part == Part::sessions,
             .always_loops = is_of_loops(part),
             .always_mixes = part == Part::mix};
    if ((part == Part::stream || part == Part::mix) && !fixed.given.contains(Key::strategy))
      space.fixed.set(Key::strategy).strategy = strategies::kExactStream.name;
    // Listed batches reach uneven ranks soonest.
    if (is_of_loops(part) && !every_strategy && !fixed.given.contains(Key::strategy)) {
      fixed.set(Key::strategy).strategy = strategies::kExplicit.name;
      space.fixed = fixed;
    }
  }
  require_subject(fixed, space.jobs ? Subject::job : Subject::ring);
  if (space.jobs && !every_strategy && !space.fixed.given.contains(Key::strategy))
    space.fixed.set(Key::strategy).strategy = strategies::kReference.name;
  if (!space.fixed.strategy.empty()) strategy_named(space.fixed.strategy);
  return space;
}

}  // namespace

Space space_of(const FuzzGoal& goal) {
  Space space = unbounded_space(goal);
  for (const std::string& text : goal.bounds) {
    const explore::Axis& axis = space.bounds.emplace_back(text, goal.fixed);
    const KeyInfo& key = axis.key();
    if (!space.is_free(key.key) || !key.describes(space.jobs ? Subject::job : Subject::ring))
      bad_input("--vary: {} is fixed, or is not drawn in this campaign", key.name);
  }
  return space;
}

std::unique_ptr<Oracle> oracle_of(const FuzzGoal& goal, const std::atomic<bool>* stop) {
  if (goal.find)
    return std::make_unique<Finder>(*goal.find, runner_for(*goal.find, goal.fixed),
                                    policy_for(*goal.find, goal.policy));
  if (goal.subject.empty()) {
    if (!goal.mutant.empty()) return std::make_unique<OwnOracle>(&mutant_named(goal.mutant));
    auto oracle = std::make_unique<OwnOracle>();
    oracle->asked_about = goal.fixed.given;
    return oracle;
  }
  auto planner = goal.make_planner ? goal.make_planner()
                                   : planner_process(goal.subject, goal.subject_timeout_s, stop,
                                                     goal.subject_folder);
  if (is_of_rings(goal)) return std::make_unique<RingSubjectOracle>(std::move(planner));
  return std::make_unique<SubjectOracle>(std::move(planner), goal.every_promise);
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

  failure.answer = violation.answer;
  if (!of_subject && violation.id != "internal-error") {
    failure.judgement = explore::judge_with(failure.runner, failure.scenario, policy, 1);
  } else if (failure.runner == Runner::ring && !failure.answer.empty()) {
    failure.judgement = play_chunks(ring::Ring(failure.scenario), failure.answer).judgement;
  }
  if (goal.make_planner) failure.function = goal.subject;
  failure.replay = {"lockstep", goal.find ? std::string(name_of(failure.runner)) : "fuzz"};
  if (!goal.find) failure.replay.emplace_back("--replay");
  if (of_subject) append(failure.replay, {"--subject", goal.subject});
  if (goal.every_promise) failure.replay.emplace_back("--promises");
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
