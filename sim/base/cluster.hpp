// Runs blocks of work across processes. Only process 0 runs the command and merges the results.
// The others only compute blocks, so they need neither its files nor its standard input.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <typeinfo>

#include "sim/base/executor.hpp"

namespace lockstep::inline base {

/// Carries messages, in order for each pair of processes. Only one thread may use it at a time.
class Links {
 public:
  virtual ~Links() = default;

  virtual Count self() const = 0;
  virtual Count processes() const = 0;

  /// May return before the message is received, but buffers only a few messages. A short message
  /// never blocks if the receiver has taken all earlier ones.
  virtual void send(Count to, std::string message) = 0;
  virtual bool has_message(Count from) = 0;
  virtual std::string receive(Count from) = 0;
};

/// Serialises one type of BlockWork::task, and its blocks' results, to send between processes.
struct WorkKind {
  const std::type_info* task_type;
  nlohmann::json (*write_task)(const std::any& task);
  MakeWorker (*read_task)(const nlohmann::json& task);
  nlohmann::json (*write_result)(const std::any& result);
  std::any (*read_result)(const nlohmann::json& result);
};

/// The executor of process 0. With P processes, block b runs on process b mod P.
class Cluster final : public Executor {
 public:
  /// Every process must list the same kinds, in the same order.
  Cluster(Links& links, std::span<const WorkKind> kinds) : links_(links), kinds_(kinds) {}

  /// Each process uses `threads` threads.
  void run(const BlockWork& work, Count threads) const override;

  /// Lets serve() return in the other processes.
  void dismiss() const;

 private:
  Links& links_;
  std::span<const WorkKind> kinds_;
};

/// Runs the blocks that process 0 orders, until it is dismissed. Every other process calls this.
void serve(Links& links, std::span<const WorkKind> kinds);

}  // namespace lockstep::inline base
