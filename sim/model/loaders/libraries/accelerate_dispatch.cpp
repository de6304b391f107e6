#include "sim/model/loaders/libraries/accelerate_dispatch.hpp"
#include "sim/model/loaders/libraries/shard_list.hpp"

#include <iterator>

namespace lockstep::inline model::strategies {
namespace {

/// One of rank 0's workers.
struct Worker : ShardList {
  Count position = 0;
};

/// Simulates rank 0's loader, a whole cycle at a time while every batch is full.
class Dispatcher {
 public:
  Dispatcher(const Pass& pass, LayoutSink& sink)
      : pass_(pass), budget_(sink.budget()), ranks_(pass.ranks) {
    if (pass.variant == "dispatch" && pass.workers > 1) {
      for (ShardList& shards : shards_by_worker(pass, sink))
        workers_.push_back({std::move(shards)});
    } else {
      workers_.resize(pass.workers);
      for (Worker& worker : workers_) worker.add(Run::range(0, pass.total));
    }
    Count reads = 0;  // Unsharded workers can give one rank more rows than a stream can count.
    for (Worker& worker : workers_) {
      if (pass.shape.drop_last) worker.end -= worker.end % pass.batch;
      reads = add_reads(reads, worker.end);
    }
    std::erase_if(workers_, [](const Worker& worker) { return worker.end == 0; });
  }

  void lay_out(LayoutSink& sink) {
    while (!workers_.empty()) {
      if (!dispatch_cycles()) dispatch_once();
    }
    if (dispatched_ == 0) return sink.raise("there is no batch to dispatch");
    for (Rank& rank : ranks_) {
      RankLayout& layout = sink.begin_shared_rank();
      for (const Run& run : rank.runs) layout.streams[0].add(run);
      layout.sizes = std::move(rank.sizes);
      layout.cut_as_listed(pass_.batch);
      layout.workers_drop_last = pass_.drop_under > 1;
      sink.end_rank();
    }
  }

 private:
  struct Rank {
    std::vector<Run> runs;
    BatchSizes sizes;
  };

  void give(Count rank, const Run& run) {
    budget_.spend(1);
    Budget::hold<Run>(++held_);
    ranks_[rank].runs.push_back(run);
  }

  /// A cycle's rows are grouped by worker, not by batch, so no cycle may span the trainer's stop.
  Count batches_before_stop() const {
    const Scenario& scenario = pass_.scenario;
    Count stop = saturating_mul(scenario.max_steps.value_or(kMaxCount), scenario.grad_accum);
    if (const auto& limit = scenario.limit_batches; limit && !limit->share)
      stop = std::min(stop, limit->batches);
    return dispatched_ < stop ? stop - dispatched_ : kMaxCount;
  }

  /// In a cycle each worker gives W batches, after which the same batches go to the same ranks.
  bool dispatch_cycles() {
    if (dispatched_ == 0) return false;  // Padding needs the first dispatch's rows.
    const Count active = std::ssize(workers_);
    const Count stride = pass_.ranks * pass_.batch;
    Count cycles = batches_before_stop() / active;
    budget_.spend(active);
    for (const Worker& worker : workers_)
      cycles = std::min(cycles, (worker.end - worker.position - 1) / stride);
    if (cycles == 0) return false;

    for (Count batch = 0; batch < active * pass_.ranks; ++batch) {
      const Worker& worker = workers_[(turn_ + batch) % active];
      worker.for_each_run(Run::strided(worker.position + batch / active * pass_.batch,
                                       cycles * pass_.batch, pass_.batch, stride),
                          [&](const Run& run) { give(batch % pass_.ranks, run); });
    }
    for (Worker& worker : workers_) worker.position += cycles * stride;
    for (Rank& rank : ranks_)
      append_batches(rank.sizes, pass_.batch, multiply_reads(cycles, active));
    dispatched_ = add_reads(dispatched_, cycles * active);
    return true;
  }

  /// Appends the loader's next batch, and returns its size.
  Count fetch(std::vector<Run>& joined) {
    Worker& worker = workers_[turn_];
    const Count size = std::min(pass_.batch, worker.end - worker.position);
    worker.for_each_run(Run::range(worker.position, size),
                        [&](const Run& run) { joined.push_back(run); });
    worker.position += size;
    if (worker.position == worker.end) {
      workers_.erase(workers_.begin() + turn_);
    } else {
      ++turn_;
    }
    if (turn_ == std::ssize(workers_)) turn_ = 0;
    return size;
  }

  void dispatch_once() {
    std::vector<Run> joined;
    Count rows = 0;
    Count batches = 0;
    for (; batches < pass_.ranks && !workers_.empty(); ++batches) rows += fetch(joined);
    if (batches < pass_.ranks && pass_.shape.drop_last) return;
    if (dispatched_++ == 0) first_dispatch_ = joined;
    const bool pads = workers_.empty() && rows % pass_.ranks != 0;
    if (pads) joined.insert(joined.end(), first_dispatch_.begin(), first_dispatch_.end());

    const Count share = rows / pass_.ranks + (pads ? 1 : 0);
    auto run = joined.begin();
    for (Count rank = 0; rank < pass_.ranks; ++rank) {
      Count size = 0;
      while (size < share && run != joined.end()) {
        const Count taken = std::min(share - size, run->count);
        give(rank, Run::range(run->first, taken));
        size += taken;
        run->first += taken;
        run->count -= taken;
        if (run->count == 0) ++run;
      }
      append_batches(ranks_[rank].sizes, size, 1);
    }
  }

  const Pass& pass_;
  Budget& budget_;
  std::vector<Worker> workers_;  // Only the workers that still have a batch.
  std::vector<Rank> ranks_;
  std::vector<Run> first_dispatch_;
  Count turn_ = 0;
  Count dispatched_ = 0;
  std::size_t held_ = 0;
};

}  // namespace

void lay_out_dispatch(const Pass& pass, LayoutSink& sink) {
  sink.facts.rank_0_loads_all = true;
  Dispatcher(pass, sink).lay_out(sink);
}

std::optional<ShuffleBounds> dispatch_bounds(const Pass& pass) {
  const SourceSums sums(pass.scenario.rows);
  std::vector<Count> shard_counts(pass.workers);
  for (Count worker = 0; worker < pass.workers; ++worker)
    shard_counts[worker] = round_robin_share(pass.sources, worker, pass.workers);
  BoundsBuilder builder(pass.batch, pass.drop_under, sums.divisor());
  builder.add_rank(shard_counts, sums);
  const ShuffleBounds& loader = builder.shuffle_bounds;
  if (loader.fewest_batches < pass.ranks) return std::nullopt;

  if (pass.shape.drop_last) {
    return ShuffleBounds{.fewest_batches = loader.fewest_batches / pass.ranks,
                         .most_batches = loader.most_batches / pass.ranks,
                         .equal_steps = true,
                         .smallest_batch = pass.batch,
                         .most_unread = loader.most_unread + (pass.ranks - 1) * pass.batch};
  }
  // Only a dispatch with a short batch loses rows, and each worker has at most one short batch.
  const bool has_short = loader.smallest_batch < pass.batch;
  return ShuffleBounds{
      .fewest_batches = ceil_div(loader.fewest_batches, pass.ranks),
      .most_batches = ceil_div(loader.most_batches, pass.ranks),
      .equal_steps = true,
      .full_batches = std::min(loader.full_batches, loader.fewest_batches) / pass.ranks,
      .smallest_batch = 1,
      .most_unread = has_short ? (pass.workers - 1) * (pass.ranks - 1) : 0,
      .most_repeated = pass.ranks - 1};
}

}  // namespace lockstep::inline model::strategies
