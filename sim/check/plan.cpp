#include "sim/check/plan.hpp"

#include <iterator>
#include <new>

#include "sim/base/error.hpp"
#include "sim/check/shuffle.hpp"
#include "sim/model/findings/orders.hpp"
#include "sim/model/loaders/limits.hpp"

namespace lockstep::check {
namespace {

class Lister final : public LayoutSink {
 public:
  Lister(const Job& job, PlanResult& result) : job_(job), result_(result) {}

 private:
  void take(Count rank, RankLayout& layout) override {
    const auto& [only_rank, only_worker] = result_.selection;
    if (only_rank.value_or(rank) != rank) return;
    apply_trainer(job_, rank, result_.check.batch_limit, layout);
    batches_ = layout.delivery_order(budget());

    const Count workers = job_.shape().num_workers;
    for (Count worker = 0; worker < workers; ++worker) {
      if (only_worker.value_or(worker) != worker) continue;
      rows_ = 0;
      own_.clear();
      if (layout.shared && workers > 1) {
        list_turns(layout.streams[0], worker, workers);
      } else if (worker < std::ssize(layout.streams)) {
        list(layout.streams[worker], 0, layout.streams[worker].length);
      }
      budget().spend(1);
      Budget::hold<SourceRows>(result_.intervals.size() + own_.size());
      Budget::hold<PlanResult::Reader>(result_.readers.size());
      result_.intervals.insert(result_.intervals.end(), own_.begin(), own_.end());
      result_.readers.push_back({rank, worker, rows_, result_.intervals.size()});
    }
  }

  void list(const Band& band) {
    budget().spend(1);
    rows_ += band.count;
    append_source_rows(own_, band, job_.starts());
  }

  void list(const Stream& stream, Count from, Count to) {
    while (from < to) {
      const Count start = from % stream.lap;
      const Count rows = std::min(to - from, stream.lap - start);
      budget().spend(std::ssize(stream.runs));
      stream.slice_lap(start, start + rows, [&](const Run& run) { list(Band{run}); });
      from += rows;
    }
  }

  /// Lists one worker's batches of a shared stream, which is split round-robin.
  void list_turns(const Stream& stream, Count worker, Count workers) {
    Count batch = 0;
    Count position = 0;
    for (const auto& [size, count] : batches_) {
      Count turn = (worker + workers - batch % workers) % workers;
      while (size > 0 && turn < count) {
        const Count listed =
            list_evenly_spaced(stream, position + turn * size, size, count - turn, workers);
        if (listed * workers >= count - turn) break;
        turn += listed * workers;
      }
      batch += count;
      position += size * count;
    }
  }

  /// Lists the batch at `position`, along with as many of the worker's batches among the next
  /// `count` as form one band. Returns the number of batches listed.
  Count list_evenly_spaced(const Stream& stream, Count position, Count size, Count count,
                           Count workers) {
    Count index = position % stream.lap;
    for (const Run& run : stream.runs) {
      if (index >= run.count) {
        index -= run.count;
        continue;
      }
      const Count batches = ceil_div(std::min(count, (run.count - index) / size), workers);
      const bool one_block_each = run.stride == 0 || (run.block == size && index % size == 0);
      if (stream.lanes > 1 || batches < 2 || !one_block_each) break;
      list({{run.row(index), batches * size, (run.stride == 0 ? size : run.stride) * workers,
             size}});
      return batches;
    }
    list(stream, position, position + size);
    return 1;
  }

  const Job& job_;
  PlanResult& result_;
  std::span<const BatchRun> batches_;
  std::vector<SourceRows> own_;
  Count rows_ = 0;
};

void list_rows(const Job& job, const Policy& policy, PlanResult& result) {
  Budget budget(policy.budget);
  Lister lister(job, result);
  job.lay_out(job.start_of(0), lister, budget);
}

}  // namespace

PlanResult plan(const Job& job, const PlanSelection& selection, const Policy& policy) {
  const JobShape& shape = job.shape();
  if (selection.rank >= shape.world_size)
    bad_input("--rank is {}, but the last rank is {}", *selection.rank, shape.world_size - 1);
  if (selection.worker >= shape.num_workers)
    bad_input("--worker is {}, but the last worker is {}", *selection.worker,
              shape.num_workers - 1);

  PlanResult result{check_job(job, policy), selection};
  if (!result.check.counted || job.draws_at_random()) return result;
  const auto give_up = [&] {
    result.readers.clear();
    result.intervals.clear();
    result.check.judgement.unknown_reasons.insert(UnknownReason::over_budget);
  };
  try {
    const Orders* orders = result.check.judgement.orders.get();
    if (orders == nullptr || orders->failing.empty()) {
      list_rows(job, policy, result);
    } else {
      list_rows(in_order(job, orders->failing), policy, result);
      for (SourceRows& rows : result.intervals) rows.source = orders->failing[rows.source];
    }
  } catch (const OverBudget&) {
    give_up();
  } catch (const std::bad_alloc&) {
    give_up();
  }
  return result;
}

}  // namespace lockstep::check
