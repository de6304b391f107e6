// The sandbox of a system that forbids namespaces. Landlock, which the probe applies, keeps the
// script from writing outside the session's folder. These rules cover what Landlock does not.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/referee/launch/supervisor.hpp"

namespace lockstep::referee {

class Guard {
 public:
  /// The script's processes are those below `keeper`.
  Guard(std::filesystem::path session, pid_t keeper, bool allows_network)
      : session_(std::move(session)), keeper_(keeper), allows_network_(allows_network) {}

  static std::vector<int> calls();
  /// As for a Supervisor.
  std::optional<int> rule_on(const PausedCall& call);

 private:
  std::optional<int> rule_on_network(const PausedCall& call);
  std::optional<int> rule_on_connection(const PausedCall& call) const;
  std::optional<int> rule_on_signal(const PausedCall& call) const;

  std::filesystem::path session_;
  pid_t keeper_;
  bool allows_network_;
  std::set<std::string> listeners_;  ///< The script's own sockets, as /proc names them.
};

}  // namespace lockstep::referee
