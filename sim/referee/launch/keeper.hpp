// A process that outlives the referee just long enough to clean up after it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <vector>

#include "sim/referee/launch/descriptor.hpp"

namespace lockstep::referee {

/// Removes a folder, even if a script has made parts of it read-only.
void remove_folder(const std::filesystem::path& folder);

/// A Keeper owns a temporary folder and a tree of processes. It kills the processes and removes the
/// folder when it is destroyed, and also if the program itself is killed.
class Keeper {
 public:
  Keeper();
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper();

  const std::filesystem::path& folder() const { return folder_; }
  /// Every process of the tree stays a descendant of this one, even if its parent ends.
  pid_t id() const { return id_; }

  /// Runs `body` in a new process, the root of the tree. Only `kept` stay open in it.
  void start(std::vector<int> kept, const std::function<void()>& body);

 private:
  std::filesystem::path folder_;
  SocketPair lifeline_;
  pid_t id_ = 0;
};

}  // namespace lockstep::referee
