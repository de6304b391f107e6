#include "sim/explore/judge_with.hpp"

#include "sim/check/checker.hpp"
#include "sim/ring/ring.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::explore {

Judgement judge_with(Runner runner, const Scenario& scenario, const Policy& policy,
                     std::optional<Count> seeds) {
  if (runner == Runner::ring) return ring::check_ring(ring::Ring(scenario), policy).judgement;
  const Job job(scenario);
  return runner == Runner::check
             ? check::check_job(job, policy).judgement
             : simulate::simulate_job(job, {.policy = policy, .seeds = seeds}).judgement;
}

}  // namespace lockstep::explore
