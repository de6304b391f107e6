#include "sim/sweep/judge_with.hpp"

#include "sim/check/checker.hpp"
#include "sim/ring/ring.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep {

Judgement judge_with(Runner runner, const Scenario& scenario, const Policy& policy,
                     std::optional<Count> seeds) {
  if (runner == Runner::ring) return check_ring(Ring(scenario), policy).judgement;
  const Job job(scenario);
  return runner == Runner::check ? check(job, policy).judgement
                                 : simulate(job, {.policy = policy, .seeds = seeds}).judgement;
}

}  // namespace lockstep
