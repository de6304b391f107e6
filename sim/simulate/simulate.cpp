#include "sim/simulate/simulate.hpp"

#include <new>

#include "sim/base/error.hpp"
#include "sim/check/checker.hpp"
#include "sim/check/shuffle.hpp"
#include "sim/model/findings/orders.hpp"
#include "sim/model/scenario/keys.hpp"
#include "sim/simulate/seed_run.hpp"

namespace lockstep::simulate {
namespace {

/// Falls back on the checker's findings when the budget is too small to simulate the job.
SimulationResult not_simulated(const Job& job, const Policy& policy) {
  SimulationResult result{.outcome = Outcome::unknown, .seed = job.scenario().seed};
  const Judgement checked = check::check_job(job, policy).judgement;
  if (!checked.unknown_reasons.contains(UnknownReason::restarts))
    result.judgement.findings = checked.findings;
  result.judgement.measures = checked.measures;
  return result;
}

/// Whether the times, faults or shuffles that a seed draws can change the verdict.
bool turns_on_chance(const Job& job) {
  const Scenario& scenario = job.scenario();
  const double slowest_fetch_s =
      scenario.session_ready_s + 1.5 * scenario.read_ms / 1000 * static_cast<double>(job.sources());
  const bool sessions_race = scenario.session_counts != SessionCounts::off &&
                             (scenario.session_rate > 0 || slowest_fetch_s >= scenario.timeout_s);
  if (sessions_race || scenario.faults) return true;
  if (scenario.shuffle_buffer > 1 && !scenario.restarts.empty()) return true;
  constexpr EnumSet<UnknownReason> kOfChance{UnknownReason::slow_ranks,
                                             UnknownReason::shuffle_buffer};
  return !(check::check_job(job).judgement.unknown_reasons & kOfChance).empty();
}

/// The measures are those of the plan, but for the rows that the run really lost or repeated.
void add_measures(const Job& job, const Policy& policy, SimulationResult& result) {
  Job unbroken = job;
  if (!job.scenario().restarts.empty())
    unbroken.edit([](Scenario& scenario) { scenario.restarts = {}; });
  std::optional<Measures>& measures = result.judgement.measures;
  measures = check::Checker().check_given_order(unbroken, policy).judgement.measures;
  if (measures) measures->set_shares(result.most_unread, result.most_repeated, job.rows_in(0));
}

int gravity(const Judgement& judgement) {
  return !judgement.errors().empty() ? 2 : judgement.first_allowed() != nullptr ? 1 : 0;
}

SimulationResult simulate_seeds(const Job& job, const SimulationOptions& options) {
  const Count first_seed = job.scenario().seed;
  if (options.seeds.value_or(1) - 1 > kMaxCount - first_seed)
    bad_input("the last seed is over the limit of 2^63 - 1");
  Count seeds = std::min(seeds_to_run(job, options.seeds) - 1, kMaxCount - first_seed) + 1;
  const bool several = seeds > 1;
  SimulationOptions each = options;
  if (several) each.tracer = {};
  Count run = 0;
  if (several && options.progress)
    each.progress = [&](Count, Count) { options.progress(run, seeds); };
  std::optional<SimulationResult> shown;
  Count failed = 0;
  Count stuck = 0;
  Limit limit = Limit::work;
  Budget budget(options.policy.budget);
  const auto spent = [&] { return options.policy.budget - budget.left(); };
  try {
    const std::vector<Job> reshaped = reshaped_jobs(job);
    for (; run < seeds; ++run) {
      if (several && options.progress) options.progress(run, seeds);
      SimulationResult result = run_seed(job, reshaped, first_seed + run, each, budget);
      failed += result.judgement.verdict() == Verdict::unsafe ? 1 : 0;
      stuck += result.outcome == Outcome::stuck ? 1 : 0;
      if (!shown || gravity(result.judgement) > gravity(shown->judgement))
        shown = std::move(result);
      // One failure decides the verdict, so a slow run stops early unless the user set `seeds`.
      if (!options.seeds && failed > 0 && spent() > options.policy.budget / 100) seeds = run + 1;
    }
    if (several && options.tracer) {
      each.tracer = options.tracer;
      Budget again(options.policy.budget);
      run_seed(job, reshaped, shown->seed, each, again);
    }
  } catch (const OverBudget& over) {
    limit = over.limit;
  } catch (const std::bad_alloc&) {
    limit = Limit::machine_memory;
  }
  if (!shown) shown = not_simulated(job, options.policy);
  if (run < seeds) shown->judgement.give_up(limit);
  if (shown->outcome != Outcome::unknown) add_measures(job, options.policy, *shown);
  shown->judgement.policy = options.policy;
  shown->judgement.work = spent();
  shown->seeds_run = run;
  shown->seeds_failed = failed;
  shown->seeds_stuck = stuck;
  return std::move(*shown);
}

/// Whether the checker's proof for every order of the sources also holds for a simulated run.
bool proof_carries_over(const Job& job, const Judgement& checked) {
  constexpr EnumSet<UnknownReason> kSimulated{UnknownReason::sessions, UnknownReason::restarts,
                                              UnknownReason::faults};
  if (!(checked.unknown_reasons - kSimulated).empty()) return false;
  const Scenario& scenario = job.scenario();
  return (scenario.restarts.empty() && !scenario.faults) || resumes_in_place(job);
}

/// Allowing a cause does not allow the hang that a simulated run then reports.
Policy for_finding_hangs(Policy policy) {
  constexpr FindingIds kHangs{FindingId::collective_timeout, FindingId::collective_mismatch,
                              FindingId::epoch_drift};
  constexpr FindingIds kCauses{FindingId::unequal_steps, FindingId::loader_error,
                               FindingId::empty_pass};
  if (!(kHangs - policy.allow).empty()) policy.allow = policy.allow - kCauses;
  return policy;
}

/// Simulates an order that the checker shows to fail, if there is one, or else the given order.
SimulationResult simulate_shuffled(const Job& job, const SimulationOptions& options) {
  const Judgement checked = check::check_job(job, for_finding_hangs(options.policy)).judgement;
  const bool is_proven =
      checked.orders && checked.errors().empty() && proof_carries_over(job, checked);
  if (checked.orders && !checked.orders->failing.empty()) {
    SimulationResult result =
        simulate_seeds(check::in_order(job, checked.orders->failing), options);
    if (is_proven || result.judgement.verdict() == Verdict::unsafe) {
      check::name_given_sources(checked.orders->failing, result.judgement);
      result.judgement.orders = checked.orders;
      return result;
    }
  }
  SimulationResult result = simulate_seeds(job, options);
  if (is_proven && result.judgement.errors().empty()) {
    result.judgement.unknown_reasons.erase(UnknownReason::shuffled_shards);
    result.judgement.orders = checked.orders;
  }
  return result;
}

}  // namespace

Count seeds_to_run(const Job& job, std::optional<Count> asked) {
  return asked ? *asked : turns_on_chance(job) ? kDefaultSeeds : 1;
}

SimulationResult simulate_job(const Job& job, const SimulationOptions& options) {
  return job.shuffles() ? simulate_shuffled(job, options) : simulate_seeds(job, options);
}

}  // namespace lockstep::simulate
