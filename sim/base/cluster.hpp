// Blocks shared over processes. Process 0 leads: it alone runs the program and merges. The others
// only serve it, so they need neither its files nor its standard input.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <typeinfo>

#include "sim/base/executor.hpp"

namespace lockstep::inline base {

/// Messages between processes, in order for each pair. One thread at a time uses it.
class Links {
 public:
  virtual ~Links() = default;

  virtual Count self() const = 0;
  virtual Count processes() const = 0;

  /// It may return before the message is received, but holds only a few such messages. A short one
  /// to a process that has received all before it never waits.
  virtual void send(Count to, std::string message) = 0;
  virtual bool has_message(Count from) = 0;
  virtual std::string receive(Count from) = 0;
};

/// How one type of BlockWork::task, and the results of its blocks, cross between processes.
struct WorkKind {
  const std::type_info* task_type;
  nlohmann::json (*write_task)(const std::any& task);
  MakeWorker (*read_task)(const nlohmann::json& task);
  nlohmann::json (*write_result)(const std::any& result);
  std::any (*read_result)(const nlohmann::json& result);
};

/// The crew of process 0. Block b goes to process b mod P.
class Cluster final : public Executor {
 public:
  /// Every process must list the same kinds, in the same order.
  Cluster(Links& links, std::span<const WorkKind> kinds) : links_(links), kinds_(kinds) {}

  /// `threads` is for each process.
  void run(const BlockWork& work, Count threads) const override;

  /// Lets serve() return in the other processes.
  void dismiss() const;

 private:
  Links& links_;
  std::span<const WorkKind> kinds_;
};

/// What every process but the first does.
void serve(Links& links, std::span<const WorkKind> kinds);

}  // namespace lockstep::inline base
