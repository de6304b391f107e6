// The shapes that a job takes after its restarts.
#include "sim/model/loaders/job.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::inline model {

void reshape(Scenario& scenario, const Restart& restart) {
  scenario.set(Key::world_size).world_size = restart.world_size.value_or(scenario.world_size);
  scenario.num_workers = restart.num_workers.value_or(scenario.num_workers);
  scenario.batch_size = restart.batch_size.value_or(scenario.batch_size);
  if (restart.grad_accum) {
    unset_key(scenario, Key::global_batch);
    scenario.set(Key::grad_accum).grad_accum = *restart.grad_accum;
  } else if (scenario.global_batch) {
    unset_key(scenario, Key::grad_accum);
  }

  // A declared length holds for one shape only, but is kept if limit_batches is a share of it.
  const bool is_needed = scenario.limit_batches && scenario.limit_batches->share;
  if (restart.states_shape() && !is_needed) unset_key(scenario, Key::declared_steps);
}

std::vector<Job> reshaped_jobs(const Job& job) {
  std::vector<Job> jobs;
  jobs.reserve(job.scenario().restarts.size());
  const auto named = [&](const InputError& error) {
    return fmt::format("restarts: after restart {}, {}", jobs.size(), error.what());
  };
  for (const Restart& restart : job.scenario().restarts) {
    Budget::hold<Count>((jobs.size() + 1) * (2 * job.sources() + sizeof(Job) / sizeof(Count)));
    try {
      jobs.emplace_back(jobs.empty() ? job : jobs.back()).edit([&](Scenario& scenario) {
        scenario.restarts = {};
        reshape(scenario, restart);
      });
    } catch (const ShapeDoesNotFit& error) {
      throw ShapeDoesNotFit(named(error));
    } catch (const InputError& error) {
      throw InputError(named(error));
    }
  }
  return jobs;
}

bool resumes_in_place(const Job& job) {
  const Scenario& scenario = job.scenario();
  const auto same_shape = [&](const Restart& restart) {
    return restart.world_size.value_or(scenario.world_size) == scenario.world_size &&
           restart.num_workers.value_or(scenario.num_workers) == scenario.num_workers &&
           restart.batch_size.value_or(scenario.batch_size) == scenario.batch_size &&
           restart.grad_accum.value_or(scenario.grad_accum) == scenario.grad_accum;
  };
  return job.checkpoint_rule() == CheckpointRule::step_count && scenario.shuffle_buffer <= 1 &&
         !scenario.endless && std::ranges::all_of(scenario.restarts, same_shape);
}

}  // namespace lockstep::inline model
