// Whole sweeps, tallies included. compare.py sets them beside their baselines.
#include <benchmark/benchmark.h>

#include "sim/explore/sweep/sweep.hpp"
#include "sim/model/scenario/reading.hpp"

using namespace lockstep;
using namespace lockstep::explore;

namespace {

/// The grid of planner_model.py, with `rows` for its first axis.
void sweep_over(benchmark::State& state, const std::string& rows, Count threads,
                const std::string& strategy = "reference") {
  const Sweep sweep(
      scenario_from_json(R"({"rows":[37,1],"batch_norm":true,"strategy":")" + strategy + "\"}"),
      {.vary = {rows, "world_size=1..4", "num_workers=1..4", "batch_size=2..8:2"}});
  while (state.KeepRunning())
    benchmark::DoNotOptimize(run_sweep(sweep, {.threads = threads}).tally.verdict());
  state.SetItemsProcessed(state.iterations() * sweep.grid().points());
}

void sweep_small(benchmark::State& state) { sweep_over(state, "rows=1..49999:200", 1); }
BENCHMARK(sweep_small);

void sweep_small_hf(benchmark::State& state) {
  sweep_over(state, "rows=1..49999:200", 1, "hf-datasets");
}
BENCHMARK(sweep_small_hf);

/// The argument is the threads.
void sweep_millions(benchmark::State& state) { sweep_over(state, "rows=1..49999", state.range(0)); }
BENCHMARK(sweep_millions)->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
