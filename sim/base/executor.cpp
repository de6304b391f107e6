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
  // Enough that the others go on while one thread is off its core.
  constexpr std::size_t kPartsPerThread = 16;
  std::vector<BlockWorker> workers(threads);
  std::atomic<bool> ended = false;
  std::exception_ptr failure;
  std::atomic<Count> next = 0;

  const auto deal = [&](tbb::flow_control& flow) {
    if (next == work.blocks || ended) flow.stop();
    return next < work.blocks ? next++ : work.blocks;
  };
  const auto work_on = [&](Count block) {
    Part part{block};
    if (ended) return part;
    try {
      BlockWorker& worker = workers[tbb::this_task_arena::current_thread_index()];
      if (!worker) worker = work.make_worker();
      // A worker that waits for parallel work of its own must not be handed another block.
      tbb::this_task_arena::isolate([&] { part.result = worker(block); });
      // Memory that another thread frees is reused there, in cache lines that this one writes too.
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
      tbb::make_filter<void, Count>(tbb::filter_mode::serial_in_order, deal) &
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
