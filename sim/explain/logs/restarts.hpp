// Parts the clues of one log into the attempts of its job.
#pragma once

#include <deque>
#include <vector>

#include "sim/explain/logs/log_attempt.hpp"

namespace lockstep::explain {

/// Of a log with more attempts, only the last are kept.
inline constexpr std::size_t kMostAttempts = 100;

/// A launcher's report ends an attempt only on its own node, and the other nodes write on. So the
/// clues after such a report are held back. They begin a new attempt if a rank then fails again, or
/// a launcher starts or fails again. Otherwise they join the old attempt at the next report.
class Restarts {
 public:
  explicit Restarts(Count file) : file_(file), attempt_(file) {}

  void add(Clue clue);

  /// The attempts that failed, in order. If none did, it gives what the log says of the job.
  std::vector<Evidence> finish() &&;

 private:
  void release_held();
  void close_attempt();

  Count file_;
  LogAttempt attempt_;
  std::vector<Clue> held_;
  std::deque<Evidence> closed_;
};

}  // namespace lockstep::explain
