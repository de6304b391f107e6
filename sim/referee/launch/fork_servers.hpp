// Starts a job's ranks as forks of servers that have imported its libraries.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/referee/launch/limits.hpp"
#include "sim/referee/launch/orders.hpp"
#include "sim/referee/launch/session.hpp"

namespace lockstep::referee {

class ForkServers {
 public:
  explicit ForkServers(const Session& session);

  struct Greeting {
    std::string torch_version;
    bool has_newer_torch = false;
    bool may_spawn = false;  ///< The script's source suggests that it starts its own ranks.
  };

  /// Starts other servers if these would not import what a new process of the launch would. Throws
  /// an InputError if its interpreter cannot run any script, and else NotStarted.
  void prepare(const Launch& launch, const RunLimits& limits);
  /// The user's files may have changed since the servers last read them.
  void forget_script() { script_.clear(); }
  const Greeting& greeting() const { return greeting_; }

  void start_rank(const Launch& launch, const Start& start, Count rank) const;
  void kill_ranks() const;
  const std::vector<pid_t>& processes() const { return processes_; }
  bool have_ended() const;

 private:
  void start(const Launch& launch);
  void stop();
  /// Returns false if the script needs servers that have not run another.
  bool greet(const Launch& launch, const RunLimits& limits);

  const Session& session_;
  int port_;
  std::vector<Descriptor> orders_;
  std::vector<pid_t> processes_;
  Environment environment_;
  Environment import_settings_;
  std::vector<std::string> script_;
  Greeting greeting_;
};

}  // namespace lockstep::referee
