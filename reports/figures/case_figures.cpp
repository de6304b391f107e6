#include "reports/figures/case_figures.hpp"

#include "reports/figures/figures.hpp"
#include "sim/support/error.hpp"

namespace lockstep {

Markup case_figures(const Scenario& scenario, Runner runner, const Policy& policy,
                    std::optional<Count> seeds) {
  try {
    if (runner == Runner::ring) {
      const Ring ring(scenario);
      const RingResult result = check_ring(ring, policy);
      return chunks_figure(ring, result) + rounds_figure(ring, result);
    }
    const Job job(scenario);
    if (runner == Runner::check) return pass_figures(job, check(job, policy));
    return timeline_figure(job, simulate(job, {.policy = policy, .seeds = seeds}));
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace lockstep
