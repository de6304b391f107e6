#include "sim/base/executor.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <exception>
#include <optional>
#include <vector>

namespace lockstep::inline base {
namespace {

struct Part {
  Count block = 0;
  std::any result;
  std::exception_ptr failure;
};

void run_pipeline(const BlockWork& work, int threads) {
  // This many blocks in flight keep the other threads busy while one is descheduled.
  constexpr std::size_t kPartsPerThread = 16;
  std::vector<BlockWorker> workers(threads);
  std::atomic<bool> ended = false;
  std::exception_ptr failure;
  std::atomic<Count> next = 0;

  const auto next_block = [&](tbb::flow_control& flow) {
    if (next == work.blocks || ended) flow.stop();
    return next < work.blocks ? next++ : work.blocks;
  };
  const auto work_on = [&](Count block) {
    Part part{block};
    if (ended) return part;
    try {
      BlockWorker& worker = workers[tbb::this_task_arena::current_thread_index()];
      if (!worker) worker = work.make_worker();
      // Isolation keeps a worker that waits on nested parallel work from picking up another block.
      tbb::this_task_arena::isolate([&] { part.result = worker(block); });
      // The worker is freed on its own thread: freeing it on another would cause false sharing.
      if (next == work.blocks) worker = {};
    } catch (...) {
      part.failure = std::current_exception();
    }
    return part;
  };
  const auto merge = [&](const Part& part) {
    if (ended) return;
    try {
      if (part.failure) std::rethrow_exception(part.failure);
      ended = !work.merge(part.block, part.result);
    } catch (...) {
      failure = std::current_exception();
      ended = true;
    }
  };
  tbb::parallel_pipeline(
      kPartsPerThread * threads,
      tbb::make_filter<void, Count>(tbb::filter_mode::serial_in_order, next_block) &
          tbb::make_filter<Count, Part>(tbb::filter_mode::parallel, work_on) &
          tbb::make_filter<Part, void>(tbb::filter_mode::serial_in_order, merge));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

void Executor::run(const BlockWork& work, Count threads) const {
  if (work.blocks == 0) return;
  const int cores = tbb::info::default_concurrency();
  const auto count = static_cast<int>(std::min(threads == 0 ? cores : threads, work.blocks));
  if (count == 1) {
    const BlockWorker worker = work.make_worker();
    for (Count block = 0; block < work.blocks; ++block) {
      if (!work.merge(block, worker(block))) return;
    }
    return;
  }
  std::optional<tbb::global_control> beyond_cores;
  if (count > cores) beyond_cores.emplace(tbb::global_control::max_allowed_parallelism, count);
  tbb::task_arena(count).execute([&] { run_pipeline(work, count); });
}

const Executor& local_executor() {
  static const Executor executor;
  return executor;
}

}  // namespace lockstep::inline base
