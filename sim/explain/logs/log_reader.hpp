// Reads a log of any size, a piece at a time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/explain/logs/restarts.hpp"
#include "sim/explain/logs/stacks.hpp"

namespace lockstep::explain {

/// Only lines with a format's marker, and those of a stack, are parsed. The rest are only counted.
class LogReader {
 public:
  explicit LogReader(Count file) : file_(file), restarts_(file) {}

  /// The pieces may be cut anywhere.
  void read(std::string_view piece);

  std::vector<Evidence> finish() &&;

 private:
  void read_lines(std::string_view text);
  void read_line(std::string_view line);

  Count file_;
  Count line_ = 1;
  std::string unfinished_;  ///< The start of a line that a later piece ends.
  Stacks stacks_;
  Restarts restarts_;
};

}  // namespace lockstep::explain
