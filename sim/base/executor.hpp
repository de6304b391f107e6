// Long work is cut into numbered blocks, and their results are merged in that order. So the outcome
// cannot depend on how many threads or processes took part.
#pragma once

#include <any>
#include <functional>
#include <lockstep/core/shape.hpp>

namespace lockstep::inline base {

inline constexpr Count kMaxThreads = 1024;

/// Does one block. Its result must depend on nothing else. Only one thread calls a worker, so it
/// may keep a workspace.
using BlockWorker = std::function<std::any(Count block)>;

/// Called once by each thread, perhaps by several at a time.
using MakeWorker = std::function<BlockWorker()>;

struct BlockWork {
  Count blocks = 0;
  MakeWorker make_worker;

  /// Takes the results in order, one thread at a time. False ends the work, and so does throwing.
  std::function<bool(Count block, const std::any& result)> merge;

  /// Describes the work, so that other processes can join in. Without it the work stays in this
  /// one.
  std::any task;
};

/// The threads of this process. A Cluster adds those of others.
class Executor {
 public:
  virtual ~Executor() = default;

  /// 0 threads is one for each core. Only a few results a thread are held at once. What a worker
  /// throws is thrown here when its block's turn comes.
  virtual void run(const BlockWork& work, Count threads) const;
};

/// The crew of a process that works alone.
const Executor& local_executor();

}  // namespace lockstep::inline base
