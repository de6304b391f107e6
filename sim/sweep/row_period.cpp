#include "sim/sweep/row_period.hpp"

#include <numeric>

namespace lockstep {
namespace {

enum class Dealt { to_ranks, to_workers, otherwise };

struct Dealer {
  std::string_view strategy;
  std::string_view variant;
  Dealt dealt;
};

/// A loader that is not listed is not claimed to have a period.
constexpr auto kDealers = std::to_array<Dealer>({
    {"reference", "", Dealt::to_ranks},
    {"exact", "", Dealt::to_ranks},
    {"torch-sampler", "pad", Dealt::to_ranks},
    {"torch-sampler", "truncate", Dealt::to_ranks},
    {"accelerate", "even", Dealt::to_ranks},
    {"accelerate", "uneven", Dealt::to_ranks},
    {"accelerate", "split-batches", Dealt::to_ranks},
    {"megatron", "sequential", Dealt::to_ranks},
    {"qlora-pipe", "pad", Dealt::to_ranks},
    {"qlora-pipe", "drop", Dealt::to_ranks},
    {"qlora-pipe", "keep-if-empty", Dealt::to_ranks},
    {"torch-iterable", "stride", Dealt::to_workers},
    {"tzrec-legacy", "", Dealt::to_workers},
});

Dealt dealt_by(const Job& job) {
  for (const Dealer& dealer : kDealers) {
    if (dealer.strategy == job.strategy().name && dealer.variant == job.variant().name)
      return dealer.dealt;
  }
  const bool one_worker = job.shape().num_workers == 1;
  if (job.strategy().name == "accelerate" && job.variant().name == "iterable" && one_worker)
    return Dealt::to_ranks;
  return Dealt::otherwise;
}

/// A fixed number of steps means something else at every size. And under a pipeline it matters at
/// which step a short batch comes, which can move with the size.
bool loop_repeats(const Job& job) {
  const Scenario& scenario = job.scenario();
  const bool tail_moves = job.order_matters() || job.strategy().name == "exact";
  const bool ragged_moves = tail_moves && job.pipeline() && scenario.grad_accum > 1;
  return !scenario.limit_batches && !scenario.max_steps && !scenario.declared_steps &&
         !ragged_moves;
}

}  // namespace

RowPeriod row_period(const Job& job) {
  const JobShape& shape = job.shape();
  const Scenario& scenario = job.scenario();
  const Count rank_step = saturating_mul(shape.world_size * shape.batch_size, scenario.grad_accum);
  const Count worker_step = saturating_mul(rank_step, shape.num_workers);
  const bool repeats = loop_repeats(job);
  switch (dealt_by(job)) {
    case Dealt::to_ranks: return {rank_step, repeats, shape.world_size};
    case Dealt::to_workers: return {worker_step, repeats, shape.world_size * shape.num_workers};
    case Dealt::otherwise: break;
  }
  const std::string_view name = job.strategy().name;
  if (name == "mosaic-streaming" && job.variant().name == "relaxed") {
    const Count lists = scenario.num_canonical_nodes.value_or(scenario.num_nodes);
    return {saturating_mul(rank_step, lists / std::gcd(lists, rank_step)), repeats};
  }
  // A loader that deals whole sources gives all the new rows to one rank, unless that is all of
  // them.
  const bool deals_rows = name == "hf-datasets" && job.sources() % shape.world_size != 0;
  const bool alone = shape.world_size == 1 && (name == "hf-datasets" || name == "webdataset" ||
                                               name == "merlin" || name == "tzrec-csv");
  const bool reads_once = job.variant().name.empty() || job.variant().name == "split";
  if ((deals_rows || alone) && reads_once) return {rank_step, repeats};
  return {worker_step, false};
}

}  // namespace lockstep
