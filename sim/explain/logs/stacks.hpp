// Follows stacks, which take many lines, while other processes write theirs in between.
#pragma once

#include <map>
#include <string>

#include "sim/explain/logs/clues.hpp"

namespace lockstep::explain {

/// Reads Python's tracebacks, and the stack that NCCL's watchdog prints of a failed collective.
class Stacks {
 public:
  static constexpr std::string_view kTracebackMarker = "Traceback (most recent call last)";
  static constexpr std::string_view kWatchdogMarker = "Stack trace of the failed collective:";

  /// While this holds, `read` must be given every line, and not only those with a marker.
  bool is_following() const { return !tracebacks_.empty() || !watchdog_stacks_.empty(); }

  /// Returns whether the line belongs to a stack.
  bool read(const LogLine& line, Clues& clues);

 private:
  struct Traceback {
    std::size_t indent = 0;
    bool is_quoted = false;  ///< It is another rank's, within a CheckpointException.
    Call call;
    std::string function;  ///< The function of torch.distributed that the stack has entered.
    std::string source;    ///< The text of the user's innermost line.
    int frames_since_user = 0;
    bool is_called_by_user = false;
  };

  static void read_frame(const LogLine& line, Traceback& traceback);
  bool read_traceback(const LogLine& line, Clues& clues);
  bool read_watchdog_frame(const LogLine& line, Clues& clues);

  std::map<std::string, Traceback> tracebacks_;     ///< By the rank, or else by the label.
  std::map<std::string, Speaker> watchdog_stacks_;  ///< By the label, as frames have no rank.
  Count lines_since_stack_ = 0;
};

}  // namespace lockstep::explain
