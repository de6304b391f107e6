#include "sim/simulate/simulate.hpp"

#include <new>

#include "sim/check/checker.hpp"
#include "sim/scenario/keys.hpp"
#include "sim/simulate/playthrough.hpp"
#include "sim/support/error.hpp"

namespace lockstep {
namespace {

/// The job as it is after each restart.
std::vector<Job> reshaped_jobs(const Job& job) {
  std::vector<Job> jobs;
  jobs.reserve(job.scenario().restarts.size());
  for (const Restart& restart : job.scenario().restarts) {
    Budget::hold<Count>((jobs.size() + 1) * (2 * job.sources() + sizeof(Job) / sizeof(Count)));
    try {
      jobs.emplace_back(jobs.empty() ? job : jobs.back()).edit([&](Scenario& scenario) {
        scenario.restarts = {};
        scenario.set(Key::world_size).world_size = restart.world_size.value_or(scenario.world_size);
        scenario.num_workers = restart.num_workers.value_or(scenario.num_workers);
        scenario.batch_size = restart.batch_size.value_or(scenario.batch_size);
        // A length that was stated for one shape says nothing of another, unless a limit is a share
        // of it.
        const bool is_needed = scenario.limit_batches && scenario.limit_batches->share;
        if ((restart.world_size || restart.num_workers || restart.batch_size) && !is_needed)
          unset_key(scenario, Key::declared_steps);
      });
    } catch (const InputError& error) {
      bad_input("restarts: after restart {}, {}", jobs.size(), error.what());
    }
  }
  return jobs;
}

/// What arithmetic shows still holds where the job could not be played to its end.
SimulationResult unplayed(const Job& job, const Policy& policy) {
  SimulationResult result{.outcome = Outcome::unknown, .seed = job.scenario().seed};
  if (job.scenario().restarts.empty())
    result.judgement.findings = check(job, policy).judgement.findings;
  result.judgement.doubts.insert(Doubt::over_budget);
  return result;
}

}  // namespace

SimulationResult simulate(const Job& job, const SimulationOptions& options) {
  const Count first_seed = job.scenario().seed;
  if (options.seeds - 1 > kMaxCount - first_seed)
    bad_input("the last seed is over the limit of 2^63 - 1");
  const bool several = options.seeds > 1;
  SimulationOptions each = options;
  if (several) each.tracer = {};
  Count run = 0;
  if (several && options.progress)
    each.progress = [&](Count, Count) { options.progress(run, options.seeds); };

  std::optional<SimulationResult> shown;
  Count failed = 0;
  Count stuck = 0;
  try {
    const std::vector<Job> reshaped = reshaped_jobs(job);
    Budget budget(options.policy.budget);
    for (; run < options.seeds; ++run) {
      if (several && options.progress) options.progress(run, options.seeds);
      SimulationResult result = play_through(job, reshaped, first_seed + run, each, budget);
      const bool fails = result.judgement.verdict() == Verdict::unsafe;
      stuck += result.outcome == Outcome::stuck ? 1 : 0;
      if (!shown || (fails && failed == 0)) shown = std::move(result);
      failed += fails ? 1 : 0;
    }
    if (several && options.tracer) {
      each.tracer = options.tracer;
      Budget again(options.policy.budget);
      play_through(job, reshaped, shown->seed, each, again);
    }
  } catch (const OverBudget&) {  // The result says so, below.
  } catch (const std::bad_alloc&) {
  }
  if (!shown) shown = unplayed(job, options.policy);
  if (run < options.seeds) shown->judgement.doubts.insert(Doubt::over_budget);
  shown->seeds_run = run;
  shown->seeds_failed = failed;
  shown->seeds_stuck = stuck;
  return std::move(*shown);
}

}  // namespace lockstep
