#include "sim/base/executor.hpp"

#include <sched.h>

#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace lockstep::inline base {
namespace {

/// Work that starts within a block finds the cores busy, so by default it takes no more threads.
thread_local bool is_in_pipeline = false;

/// Threads take blocks in order. Whichever finishes the block that is due merges all that are
/// ready.
class Pipeline {
 public:
  Pipeline(const BlockWork& work, Count threads)
      : work_(work), threads_(threads), end_(work.blocks) {}

  void run() {
    {
      std::vector<std::jthread> others;
      others.reserve(threads_ - 1);
      for (Count thread = 1; thread < threads_; ++thread) others.emplace_back([this] { serve(); });
      serve();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// This many blocks in flight keep the other threads busy while one is descheduled.
  static constexpr Count kBlocksPerThread = 16;

  struct Part {
    std::any result;
    std::exception_ptr failure;
  };

  void serve() {
    const bool was_in_pipeline = std::exchange(is_in_pipeline, true);
    BlockWorker worker;
    std::unique_lock lock(mutex_);
    while (true) {
      has_room_.wait(lock,
                     [&] { return next_ >= end_ || next_ - due_ < kBlocksPerThread * threads_; });
      if (next_ >= end_) break;
      const Count block = next_++;
      lock.unlock();
      Part part = compute(worker, block);
      lock.lock();
      ready_.emplace(block, std::move(part));
      merge_ready(lock);
    }
    is_in_pipeline = was_in_pipeline;
  }

  Part compute(BlockWorker& worker, Count block) const try {
    if (!worker) worker = work_.make_worker();
    return {.result = worker(block)};
  } catch (...) {
    return {.failure = std::current_exception()};
  }

  /// While a part is being merged it is due but no longer ready, so no other thread merges.
  void merge_ready(std::unique_lock<std::mutex>& lock) {
    while (due_ < end_ && ready_.contains(due_)) {
      const Count block = due_;
      const Part part = std::move(ready_.extract(block).mapped());
      lock.unlock();
      const bool goes_on = merge(block, part);
      lock.lock();
      ++due_;
      if (!goes_on) end_ = due_;
      has_room_.notify_all();
    }
  }

  bool merge(Count block, const Part& part) try {
    if (part.failure) std::rethrow_exception(part.failure);
    return work_.merge(block, part.result);
  } catch (...) {
    failure_ = std::current_exception();
    return false;
  }

  const BlockWork& work_;
  Count threads_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  Count next_ = 0;  ///< The next block to compute.
  Count due_ = 0;   ///< The next block to merge.
  Count end_;
  std::map<Count, Part> ready_;
  std::exception_ptr failure_;
};

}  // namespace

Count usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return kMaxThreads;  // The call fails only if the machine has more cores than the set can hold.
}

void Executor::run(const BlockWork& work, Count threads) const {
  if (work.blocks == 0) return;
  if (threads == 0) threads = is_in_pipeline ? 1 : usable_cores();
  Pipeline(work, std::min(threads, work.blocks)).run();
}

const Executor& local_executor() {
  static const Executor executor;
  return executor;
}

}  // namespace lockstep::inline base
