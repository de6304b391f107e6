// Pauses some system calls of a script's processes, in any language, until the referee has seen
// them.
#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <thread>

#include "sim/referee/launch/descriptor.hpp"

namespace lockstep::referee {

struct PausedCall {
  /// Copies from the address in an argument. Returns false if the process's memory is closed to us.
  bool read(int argument, std::span<std::byte> into) const;
  /// The path in an argument. If that is the second, the first is its folder. It is empty if the
  /// call names no path, and there is none if the process's memory is closed to us.
  std::optional<std::filesystem::path> path(int argument) const;
  /// What the descriptor in an argument refers to.
  std::filesystem::path opened(int argument) const;

  int number = 0;
  pid_t thread = 0;
  std::array<std::uint64_t, 6> arguments{};
};

/// From now on, this process and its children wait at each of these calls for a Supervisor. Returns
/// the descriptor for that, which is invalid if the system has no such means.
Descriptor pause_at(std::span<const int> calls);

/// It serves for as long as any of the processes lives.
class Supervisor {
 public:
  /// Gives nothing to let the call go on. Otherwise it is not made, and has that errno, or 0.
  using Rule = std::function<std::optional<int>(const PausedCall&)>;

  Supervisor(Descriptor calls, Rule rule);

 private:
  void serve() const;

  Descriptor calls_;
  Rule rule_;
  std::jthread thread_;
};

}  // namespace lockstep::referee
