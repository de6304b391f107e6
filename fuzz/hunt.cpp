#include "fuzz/hunt.hpp"

#include "fuzz/oracles/finder.hpp"
#include "fuzz/oracles/own_oracle.hpp"
#include "fuzz/subjects/subject_oracle.hpp"
#include "sim/parallel/wire.hpp"
#include "sim/scenario/flags.hpp"
#include "sim/scenario/reading.hpp"
#include "sim/support/json_writer.hpp"

namespace lockstep {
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

Space space_of(const Hunt& hunt) {
  if (int{hunt.find.has_value()} + int{!hunt.subject.empty()} + int{!hunt.mutant.empty()} > 1) {
    bad_input("give one of --find, --subject and --mutants, not several");
  }
  Scenario fixed = hunt.fixed;
  unset_key(fixed, Key::seed);
  if (!hunt.subject.empty()) return subject_space(std::move(fixed));

  const bool every_strategy = fixed.strategy == "all";
  if (every_strategy) unset_key(fixed, Key::strategy);
  Space space{.fixed = fixed,
              .jobs = !fixes_a_ring(fixed),
              .rings = fixed.given.empty() || fixes_a_ring(fixed)};
  if (hunt.find) space = space_for(*hunt.find, fixed);
  if (!hunt.mutant.empty()) {
    const Part part = mutant_named(hunt.mutant).part;
    space = {.fixed = fixed,
             .jobs = part != Part::ring,
             .rings = part == Part::ring,
             .always_restarts = part == Part::resume,
             .always_sessions = part == Part::sessions};
  }
  require_subject(fixed, space.jobs ? Subject::job : Subject::ring);
  if (space.jobs && !every_strategy && !fixed.given.contains(Key::strategy))
    space.fixed.set(Key::strategy).strategy = strategies::kReference.name;
  if (!space.fixed.strategy.empty()) strategy_named(space.fixed.strategy);
  return space;
}

std::unique_ptr<Oracle> oracle_of(const Hunt& hunt, const std::atomic<bool>* stop) {
  if (hunt.find)
    return std::make_unique<Finder>(*hunt.find, runner_for(*hunt.find, hunt.fixed),
                                    policy_for(*hunt.find, hunt.policy));
  if (hunt.make_planner) return std::make_unique<SubjectOracle>(hunt.make_planner());
  if (!hunt.subject.empty())
    return std::make_unique<SubjectOracle>(
        planner_process(hunt.subject, hunt.subject_timeout_s, stop));
  return std::make_unique<OwnOracle>(hunt.mutant.empty() ? nullptr : &mutant_named(hunt.mutant));
}

Violations judge(const Hunt& hunt, Oracle& oracle, const Scenario& scenario) {
  Violations violations = oracle.judge(scenario);
  for (const Promise promise : hunt.waived)
    std::erase_if(violations, [&](const Violation& each) { return each.id == name_of(promise); });
  return violations;
}

Failure describe_failure(const Hunt& hunt, const Violation& violation, const Scenario& scenario) {
  const bool of_subject = !hunt.subject.empty();
  Failure failure{violation.id, violation.detail,
                  of_subject ? as_subject_sees_it(scenario) : scenario};
  const Policy policy =
      hunt.find ? policy_for(*hunt.find, hunt.policy) : Policy{.budget = 10'000'000};
  failure.runner = hunt.find           ? runner_for(*hunt.find, hunt.fixed)
                   : is_ring(scenario) ? Runner::ring
                                       : runner_for(FindingId::empty_pass, scenario);

  // A subject's case is kept as what the reference planner makes of it.
  Scenario own = failure.scenario;
  if (of_subject) own.set(Key::strategy).strategy = strategies::kReference.name;
  if (violation.id != "internal-error")
    failure.judgement = judge_with(failure.runner, own, policy, 1);

  if (hunt.make_planner) failure.function = hunt.subject;
  failure.replay = {"lockstep", hunt.find ? std::string(name_of(failure.runner)) : "fuzz"};
  if (!hunt.find) failure.replay.emplace_back("--replay");
  if (of_subject) append(failure.replay, {"--subject", hunt.subject});
  if (violation.is_slow)
    append(failure.replay, {"--subject-timeout", fmt::format("{}", hunt.subject_timeout_s)});
  if (!hunt.mutant.empty()) append(failure.replay, {"--mutant", hunt.mutant});
  for (const Promise promise : hunt.waived)
    append(failure.replay, {"--allow", std::string(name_of(promise))});
  for (const FindingId id : policy.deny)
    append(failure.replay, {"--deny", std::string(name_of(id))});
  append(failure.replay, to_flags(failure.scenario));
  return failure;
}

std::string to_brief(const Hunt& hunt) {
  WireWriter wire;
  wire.put(to_json(to_value(hunt.fixed)));
  wire.put(hunt.find);
  wire.put(hunt.mutant);
  wire.put(hunt.subject);
  wire.put(hunt.subject_timeout_s);
  wire.put(hunt.waived);
  wire.put(hunt.policy);
  return wire.take();
}

Hunt from_brief(std::string_view brief) {
  WireReader wire(brief);
  return {.fixed = scenario_from_json(wire.text()),
          .find = wire.get<std::optional<FindingId>>(),
          .mutant = std::string(wire.text()),
          .subject = std::string(wire.text()),
          .subject_timeout_s = wire.get<double>(),
          .waived = wire.get<Promises>(),
          .policy = wire.get<Policy>()};
}

}  // namespace lockstep
