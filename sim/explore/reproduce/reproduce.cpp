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
Count length_of(const Loop& loop) {
  Count most = 1;
  for (const JobBatches& ranks : loop.scenario.batches_by_epoch) {
    for (const BatchSizes& batches : ranks) most = std::max(most, steps_in(batches));
  }
  return saturating_mul(most, loop.scenario.epochs);
}

/// Returns shortened versions of the loop, the most faithful first.
std::vector<Loop> short_forms(const Loop& loop) {
  constexpr Count kMostStopsTried = 200;
  Loop brief = shortened(loop);
  Scenario& scenario = brief.scenario;
  scenario.epochs = std::min(scenario.epochs, std::ssize(scenario.batches_by_epoch) + 2);
  if (!loop.scenario.max_steps || scenario.max_steps) return {brief};

  // max_steps falls in a later epoch or is never reached, so each stopping point is tried.
  std::vector<Loop> forms{brief};
  for (Count stop = std::min(length_of(brief), kMostStopsTried); stop > 0; --stop)
    forms.emplace_back(brief).scenario.max_steps = stop;
  return forms;
}

/// Returns the job in a failing order of its shuffled sources, if one is found, as `simulate` does.
Job in_worst_order(const Job& job, const Policy& policy) {
  if (!job.scenario().shuffle_shards) return job;
  const auto orders = check::check_job(job, policy).judgement.orders;
  return orders && !orders->failing.empty() ? check::in_order(job, orders->failing) : job;
}

bool outcome_needs_simulation(const Scenario& scenario) {
  return !scenario.restarts.empty() || scenario.session_counts != SessionCounts::off ||
         (scenario.max_steps && scenario.epochs > 1);
}

}  // namespace

Reproduction reproduce(const Job& job, const Policy& policy, const Progress& progress) {
  constexpr Count kLongestKeptWhole = 200;
  const Loop loop = with_small_batches(loop_of(in_worst_order(job, policy), policy));
  Policy bounded = policy;
  const bool must_simulate = outcome_needs_simulation(job.scenario());
  if (!must_simulate) bounded.budget = std::min(policy.budget, kSimulationBudget);
  simulate::SimulationResult simulated =
      simulate::simulate_job(job, {.policy = bounded, .progress = progress});
  const bool known = simulated.outcome != Outcome::unknown;
  if (!known && must_simulate)
    bad_input("the job is too large to simulate within the budget: raise --budget");
  Judgement judgement =
      known ? std::move(simulated.judgement) : check::check_job(job, policy).judgement;

  const auto ends_alike = [&](const Loop& form) -> std::optional<Outcome> {
    const Outcome outcome = outcome_of(form, kSimulationBudget);
    if (outcome == Outcome::unknown || (known && outcome != simulated.outcome)) return std::nullopt;
    return outcome;
  };
  if (length_of(loop) > kLongestKeptWhole) {
    for (Loop& form : short_forms(loop)) {
      if (const auto outcome = ends_alike(form))
        return {std::move(form), *outcome, true, std::move(judgement)};
    }
  }
  if (const auto outcome = ends_alike(loop)) return {loop, *outcome, false, std::move(judgement)};
  bad_input(
      "the outcome is {}, but not through the batches of its first shape alone. A script cannot "
      "show read sessions, restarts, slow ranks or rows drawn anew: see `lockstep simulate`",
      name_of(simulated.outcome));
}

}  // namespace lockstep::explore
