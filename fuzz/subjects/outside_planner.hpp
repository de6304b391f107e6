// A subject is a user's planner under test. It answers a JSON scenario with JSON intervals.
#pragma once

#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>

#include "sim/base/progress.hpp"

namespace lockstep::fuzz {

/// The planner died, answered nonsense, or fell silent.
struct SubjectError : std::runtime_error {
  explicit SubjectError(const std::string& what, bool slow = false)
      : std::runtime_error(what), is_slow(slow) {}

  bool is_slow;
};

class OutsidePlanner {
 public:
  virtual ~OutsidePlanner() = default;

  /// The scenario and the answer are each one line, with no newline. A failed call may be retried.
  virtual std::string ask(const std::string& scenario) = 0;

  /// The oracle calls this method after a malformed answer, to drop any pending output.
  virtual void discard() {}
};

/// The planner runs a shell command, which starts at the first `ask` and restarts after a failure.
/// Its whole process group is killed on failure and on destruction. `stop` may be null.
std::unique_ptr<OutsidePlanner> planner_process(std::string command, double timeout_s,
                                                const std::atomic<bool>* stop,
                                                std::string folder = "");

}  // namespace lockstep::fuzz
