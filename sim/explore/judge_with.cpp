#include "sim/explore/judge_with.hpp"

#include "sim/base/error.hpp"

namespace lockstep::explore {
namespace {

void use_result(Runner runner, const Scenario& scenario, const Policy& policy,
                std::optional<Count> seeds, const ResultUser& use) {
  if (runner == Runner::ring) {
    const ring::Ring ring(scenario);
    return use(CheckedRing{ring, ring::check_ring(ring, policy)});
  }
  const Job job(scenario);
  if (runner == Runner::check) return use(CheckedJob{job, check::check_job(job, policy)});
  use(SimulatedJob{job, simulate::simulate_job(job, {.policy = policy, .seeds = seeds})});
}

}  // namespace

Judgement judge_with(Runner runner, const Scenario& scenario, const Policy& policy,
                     std::optional<Count> seeds) {
  Judgement judgement;
  use_result(runner, scenario, policy, seeds, [&](auto any) {
    std::visit([&](auto judged) { judgement = judged.result.judgement; }, any);
  });
  return judgement;
}

Replay replay_with(Runner runner, const Scenario& scenario, const Policy& policy,
                   std::optional<Count> seeds) {
  return [runner, &scenario, policy, seeds](const ResultUser& use) {
    try {
      use_result(runner, scenario, policy, seeds, use);
    } catch (const InputError&) {
      return;
    }
  };
}

}  // namespace lockstep::explore
