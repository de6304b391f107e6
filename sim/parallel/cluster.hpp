// Blocks shared over processes. Process 0 leads: it alone runs the program and merges. The others
// only serve it, so they need neither its files nor its standard input.
#pragma once

#include <span>

#include "sim/parallel/crew.hpp"

namespace lockstep {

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

/// The crew of process 0. Block b goes to process b mod P.
class Cluster final : public Crew {
 public:
  explicit Cluster(Links& links) : links_(links) {}

  /// `threads` is for each process.
  void run(const BlockWork& work, Count threads) const override;

  /// Lets serve() return in the other processes.
  void dismiss() const;

 private:
  Links& links_;
};

/// What every process but the first does.
void serve(Links& links, std::span<const WorkKind> kinds);

}  // namespace lockstep
