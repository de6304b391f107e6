#include <benchmark/benchmark.h>

#include "fuzz/campaign.hpp"

using namespace lockstep;
using namespace lockstep::fuzz;

namespace {

/// Every strategy and every oracle. The argument is the threads.
void fuzz_campaign(benchmark::State& state) {
  constexpr Count kCases = 10'000;
  FuzzGoal goal;
  goal.fixed.set(Key::strategy).strategy = "all";
  while (state.KeepRunning())
    benchmark::DoNotOptimize(run_campaign(goal, {.cases = kCases, .threads = state.range(0)}));
  state.SetItemsProcessed(state.iterations() * kCases);
}
BENCHMARK(fuzz_campaign)->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
