#include "sim/explore/reproduce/reproduce.hpp"

#include <iterator>

#include "sim/base/error.hpp"
#include "sim/check/checker.hpp"
#include "sim/check/shuffle.hpp"
#include "sim/explore/reproduce/shorten.hpp"
#include "sim/model/findings/orders.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::explore {
namespace {

/// About a second of simulation. Past it, arithmetic picks the ranks and batches that matter.
constexpr Count kSimulationBudget = 30'000'000;

/// The most batches that any rank might take in the whole job.
Count length_of(const SmallJob& small) {
  Count most = 1;
  for (const JobBatches& ranks : small.scenario.batches_by_epoch) {
    for (const BatchSizes& batches : ranks) most = std::max(most, steps_in(batches));
  }
  const Scenario& scenario = small.scenario;
  if (!scenario.given.contains(Key::epochs) && scenario.max_steps)
    return saturating_mul(*scenario.max_steps, scenario.grad_accum);
  return saturating_mul(most, scenario.epochs);
}

/// Returns shortened versions of the loop, the most faithful first.
std::vector<SmallJob> short_forms(const SmallJob& small) {
  constexpr Count kMostStopsTried = 200;
  SmallJob brief = shortened(small);
  Scenario& scenario = brief.scenario;
  scenario.epochs = std::min(scenario.epochs, std::ssize(scenario.batches_by_epoch) + 2);
  if (!small.scenario.max_steps || scenario.max_steps) return {brief};

  // max_steps falls in a later epoch or is never reached, so each stopping point is tried.
  std::vector<SmallJob> forms{brief};
  const Count rounds = scenario.given.contains(Key::epochs) ? 1 : 3;
  for (Count stop = std::min(saturating_mul(length_of(brief), rounds), kMostStopsTried); stop > 0;
       --stop)
    forms.emplace_back(brief).scenario.max_steps = stop;
  return forms;
}

/// Returns the job in a failing order of its shuffled sources, if one is found, as `simulate` does.
Job in_worst_order(const Job& job, const Policy& policy) {
  if (!job.shuffles()) return job;
  const auto orders = check::check_job(job, policy).judgement.orders;
  return orders && !orders->failing.empty() ? check::in_order(job, orders->failing) : job;
}

bool outcome_needs_simulation(const Job& job) {
  const Scenario& scenario = job.scenario();
  return !scenario.restarts.empty() || scenario.session_counts != SessionCounts::off ||
         (scenario.max_steps && job.loop().epochs > 1);
}

}  // namespace

Reproduction reproduce(const Job& job, const Policy& policy, const Progress& progress) {
  constexpr Count kLongestKeptWhole = 200;
  const SmallJob small = with_small_batches(small_job_of(in_worst_order(job, policy), policy));
  Policy bounded = policy;
  const bool must_simulate = outcome_needs_simulation(job);
  if (!must_simulate) bounded.budget = std::min(policy.budget, kSimulationBudget);
  simulate::SimulationResult simulated =
      simulate::simulate_job(job, {.policy = bounded, .progress = progress});
  const bool known = simulated.outcome != Outcome::unknown;
  if (!known && must_simulate)
    bad_input("the job is too large to simulate within the budget: raise --budget");
  Judgement judgement =
      known ? std::move(simulated.judgement) : check::check_job(job, policy).judgement;

  const auto ends_alike = [&](const SmallJob& form) -> std::optional<Outcome> {
    const Outcome outcome = outcome_of(form, kSimulationBudget);
    if (outcome == Outcome::unknown || (known && outcome != simulated.outcome)) return std::nullopt;
    return outcome;
  };
  if (length_of(small) > kLongestKeptWhole) {
    for (SmallJob& form : short_forms(small)) {
      if (const auto outcome = ends_alike(form))
        return {std::move(form), *outcome, true, std::move(judgement)};
    }
  }
  if (const auto outcome = ends_alike(small)) return {small, *outcome, false, std::move(judgement)};
  bad_input(
      "the outcome is {}, but not through the batches of its first shape alone. A script cannot "
      "show read sessions, restarts, slow ranks or rows drawn anew: see `lockstep simulate`",
      name_of(simulated.outcome));
}

}  // namespace lockstep::explore
