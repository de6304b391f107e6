#include "sim/base/executor.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <optional>
#include <utility>
#include <vector>

namespace lockstep::inline base {
namespace {

/// This many blocks in flight keep the other threads busy while one is descheduled.
constexpr std::size_t kBlocksPerThread = 16;

/// Work that starts within a block finds the cores busy, so by default it takes no more threads.
thread_local bool is_in_block = false;

/// Returns what the action throws. A block's failure must wait until the block is due.
template <class Action>
std::exception_ptr failure_of(Action action) {
  const bool was_in_block = std::exchange(is_in_block, true);
  std::exception_ptr failure;
  try {
    action();
  } catch (...) {
    failure = std::current_exception();
  }
  is_in_block = was_in_block;
  return failure;
}

struct Part {
  Count block = 0;
  std::any result;
  std::exception_ptr failure;
};

std::exception_ptr run_pipeline(const BlockWork& work, int threads) {
  std::vector<BlockWorker> workers(threads);
  std::atomic<bool> has_ended = false;
  std::exception_ptr failure;
  Count next = 0;
  const auto number = [&](tbb::flow_control& flow) {
    if (next == work.blocks || has_ended) flow.stop();
    return next < work.blocks ? next++ : next;
  };
  const auto compute = [&](Count block) {
    Part part{block};
    if (has_ended) return part;
    BlockWorker& worker = workers[tbb::this_task_arena::current_thread_index()];
    part.failure = failure_of([&] {
      if (!worker) worker = work.make_worker();
      part.result = worker(block);
    });
    return part;
  };
  const auto merge = [&](const Part& part) {
    if (has_ended) return;
    failure = part.failure ? part.failure
                           : failure_of([&] { has_ended = !work.merge(part.block, part.result); });
    if (failure) has_ended = true;
  };
  using enum tbb::filter_mode;
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_pipeline(kBlocksPerThread * threads,
                           tbb::make_filter<void, Count>(serial_in_order, number) &
                               tbb::make_filter<Count, Part>(parallel, compute) &
                               tbb::make_filter<Part, void>(serial_in_order, merge));
  });
  return failure;
}

}  // namespace

Count usable_cores() { return tbb::info::default_concurrency(); }

void Executor::run(const BlockWork& work, Count threads) const {
  if (work.blocks == 0) return;
  if (threads == 0) threads = is_in_block ? 1 : usable_cores();
  threads = std::min(threads, work.blocks);
  tbb::task_scheduler_handle scheduler;
  if (!is_in_block) scheduler = tbb::task_scheduler_handle(tbb::attach());
  std::exception_ptr failure;
  {
    // Blocks that wait for a script need their threads, however few cores there are.
    std::optional<tbb::global_control> beyond_the_cores;
    if (threads > usable_cores())
      beyond_the_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
    failure = run_pipeline(work, static_cast<int>(threads));
  }
  // TBB's threads do not survive a fork, and a DataLoader in this process may fork next.
  if (scheduler) tbb::finalize(scheduler, std::nothrow);
  if (failure) std::rethrow_exception(failure);
}

const Executor& local_executor() {
  static const Executor executor;
  return executor;
}

}  // namespace lockstep::inline base
