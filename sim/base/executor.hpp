// An executor runs long work as numbered blocks and merges their results in block order, so the
// outcome cannot depend on the number of threads or processes.
#pragma once

#include <any>
#include <functional>
#include <lockstep/core/shape.hpp>

namespace lockstep::inline base {

inline constexpr Count kMaxThreads = 1024;

/// The cores that this process may run on, which a job scheduler may have narrowed.
Count usable_cores();

/// Computes a block from its number alone. One thread at a time calls a worker, so it may keep
/// buffers.
using BlockWorker = std::function<std::any(Count block)>;

/// Each thread calls this once to make its worker. The calls may be concurrent.
using MakeWorker = std::function<BlockWorker()>;

struct BlockWork {
  Count blocks = 0;
  MakeWorker make_worker;

  /// Receives the results in block order, one at a time. Returning false or throwing ends the work.
  std::function<bool(Count block, const std::any& result)> merge;

  /// Describes the work to other processes. If it is empty, the work stays in this process.
  std::any task;
};

/// Runs blocks on the threads of this process, through TBB. A Cluster also uses other processes.
class Executor {
 public:
  virtual ~Executor() = default;

  /// `threads` of 0 means one per core. Only a few results per thread are held at once. A worker's
  /// exception is rethrown here when its block is due to be merged.
  virtual void run(const BlockWork& work, Count threads) const;
};

const Executor& local_executor();

}  // namespace lockstep::inline base
