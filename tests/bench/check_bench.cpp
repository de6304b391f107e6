// The workloads of planner_model.py. compare.py sets them side by side.
#include <benchmark/benchmark.h>

#include "sim/check/checker.hpp"
#include "sim/model/scenario/reading.hpp"

using namespace lockstep;
using namespace lockstep::check;

namespace {

void check_small(benchmark::State& state) {
  Job job(scenario_from_json(
      R"({"strategy":"reference","rows":[37,1],"batch_size":2,"batch_norm":true})"));
  Checker checker;
  Count points = 0;
  while (state.KeepRunning()) {
    for (Count last = 1; last < 50000; last += 200) {
      for (Count shape = 0; shape < 64; ++shape, ++points) {
        job.edit([&](Scenario& scenario) {
          scenario.rows[1] = last;
          scenario.world_size = 1 + shape / 16;
          scenario.num_workers = 1 + shape / 4 % 4;
          scenario.batch_size = 2 + shape % 4 * 2;
        });
        benchmark::DoNotOptimize(checker.check(job).judgement.verdict());
      }
    }
  }
  state.SetItemsProcessed(points);
}
BENCHMARK(check_small);

/// The argument multiplies the rows.
void check_year(benchmark::State& state) {
  Scenario year = scenario_from_json(
      R"({"strategy":"reference","world_size":1024,"num_workers":8,"batch_size":1024,"batch_norm":true})");
  for (Count day = 0; day < 365; ++day)
    year.rows.push_back((10'000'000 + 7919 * day) * state.range(0));
  const Job job(year);
  while (state.KeepRunning()) benchmark::DoNotOptimize(check_job(job).judgement.verdict());
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(check_year)->Arg(1)->Arg(1'000'000)->Unit(benchmark::kMillisecond);

}  // namespace
