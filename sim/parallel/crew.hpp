// Long work is cut into numbered blocks. Each gives a part, as bytes, and the parts are merged in
// the order of their blocks. So a result cannot depend on how many threads or processes made it.
#pragma once

#include <functional>
#include <lockstep/core/shape.hpp>
#include <string>
#include <string_view>

namespace lockstep {

inline constexpr Count kMaxThreads = 1024;

/// Does one block, and gives a part that depends on nothing else. It may keep a workspace: only
/// one thread calls it.
using BlockWorker = std::function<std::string(Count block)>;

/// Called once by each thread, perhaps by several at a time.
using MakeWorker = std::function<BlockWorker()>;

struct BlockWork {
  Count blocks = 0;
  MakeWorker make_worker;

  /// Takes the parts in order, one thread at a time. False ends the work, and so does throwing.
  std::function<bool(Count block, std::string_view part)> merge;

  /// For other processes: the name of a WorkKind, and the bytes from which it makes the same
  /// workers. Work with no kind stays in this process.
  std::string_view kind;
  std::function<std::string()> brief;
};

/// How another process joins in a BlockWork.
struct WorkKind {
  std::string_view name;
  MakeWorker (*from_brief)(std::string_view brief);
};

/// The threads of this process. A Cluster adds those of others.
class Crew {
 public:
  virtual ~Crew() = default;

  /// 0 threads is one for each core. Only a few parts a thread are held at once. What a worker
  /// throws is thrown here when its block's turn comes.
  virtual void run(const BlockWork& work, Count threads) const;
};

/// The crew of a process that works alone.
const Crew& own_threads();

}  // namespace lockstep
