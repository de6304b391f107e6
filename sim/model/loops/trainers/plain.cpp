#include "sim/model/loops/loop.hpp"

namespace lockstep::inline model::trainers {
namespace {

void settle(const Scenario& scenario, Loop& loop) {
  loop.evaluate_with(scenario.eval_collective,
                     scenario.mode == Mode::eval ? EvalCollective::reduce : EvalCollective::none);
}

EpochEnding end_epoch(const Loop& loop, Count /*batches*/, std::optional<Count> /*length*/) {
  return {.syncs = loop.flushes, .steps = loop.flushes};
}

}  // namespace

const Trainer kPlain{.library = "your own loop",
                     .settle = settle,
                     .end_epoch = end_epoch,
                     .loaders = "exact torch-sampler reference"};

}  // namespace lockstep::inline model::trainers
