// The lines that `explain` understands. To add one, edit only log_formats.cpp.
#pragma once

#include <span>

#include "sim/explain/logs/clues.hpp"

namespace lockstep::explain {

struct LogFormat {
  /// A phrase of 11 bytes or more that every such line has. Other lines are never parsed.
  std::string_view marker;
  void (*read)(const LogLine& line, Clues& clues);
  bool is_suffix = false;  ///< The rest of the line may have another format.
};

/// A line is read by the first format whose marker it has, after any suffix.
std::span<const LogFormat> log_formats();

/// Adds what an exception says about its speaker. `call` is what its traceback showed, if any.
/// `is_in_collective` says that torch.distributed raised it.
void read_exception(const LogLine& line, Call call, bool is_in_collective, Clues& clues);

}  // namespace lockstep::explain
