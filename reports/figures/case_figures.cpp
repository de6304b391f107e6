#include "reports/figures/case_figures.hpp"

#include "reports/figures/figures.hpp"
#include "sim/base/error.hpp"

namespace lockstep::reports {

Markup case_figures(const Scenario& scenario, Runner runner, const Policy& policy,
                    std::optional<Count> seeds) {
  try {
    if (runner == Runner::ring) {
      const ring::Ring ring(scenario);
      const ring::RingResult result = ring::check_ring(ring, policy);
      return chunks_figure(ring, result) + rounds_figure(ring, result);
    }
    const Job job(scenario);
    if (runner == Runner::check) return pass_figures(job, check::check_job(job, policy));
    return timeline_figure(job, simulate::simulate_job(job, {.policy = policy, .seeds = seeds}));
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace lockstep::reports
