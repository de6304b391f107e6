// Someone else's planner, which answers a scenario in JSON with its intervals in JSON.
#pragma once

#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>

namespace lockstep::fuzz {

/// The planner died, answered nonsense, or fell silent.
struct SubjectError : std::runtime_error {
  explicit SubjectError(const std::string& what, bool slow = false)
      : std::runtime_error(what), is_slow(slow) {}

  bool is_slow;
};

/// The campaign was told to stop while it waited for an answer.
struct Interrupted : std::exception {};

class OutsidePlanner {
 public:
  virtual ~OutsidePlanner() = default;

  /// Both are one line, without its line break. After a SubjectError it may be asked again.
  virtual std::string ask(const std::string& scenario) = 0;

  /// Its last answer made no sense, so whatever else it has said is not to be trusted.
  virtual void discard() {}
};

/// Runs a shell command, started at the first question and again after it fails. Its whole process
/// group is killed when it fails, and at the end. `stop` may be null.
std::unique_ptr<OutsidePlanner> planner_process(std::string command, double timeout_s,
                                                const std::atomic<bool>* stop);

}  // namespace lockstep::fuzz
