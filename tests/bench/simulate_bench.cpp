// The workload of loop_model.cpp, with every check on.
#include <benchmark/benchmark.h>

#include "sim/model/scenario/reading.hpp"
#include "sim/simulate/simulate.hpp"

using namespace lockstep;
using namespace lockstep::simulate;

namespace {

void simulate_steps(benchmark::State& state) {
  constexpr Count kRankSteps = 1024 * 2000;
  const Job job(scenario_from_json(
      R"({"strategy":"reference","rows":[65536000],"world_size":1024,"num_workers":4,"batch_size":32,"batch_norm":true})"));
  while (state.KeepRunning()) {
    const SimulationResult result = simulate_job(job);
    if (result.events != 2 * kRankSteps) state.SkipWithError("not every step was played");
  }
  state.SetItemsProcessed(state.iterations() * kRankSteps);
}
BENCHMARK(simulate_steps)->Unit(benchmark::kMillisecond);

}  // namespace
