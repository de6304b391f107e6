// Parts a line of a log into who wrote it and what they wrote.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace lockstep::explain {

struct Speaker {
  std::optional<Count> rank;        ///< The global rank, from PyTorch's own `[rankN]:`.
  std::string label;                ///< What launchers put before the line, without any time.
  std::optional<Count> task;        ///< From the label of `srun --label` or `mpirun --tag-output`.
  std::optional<Count> local_rank;  ///< From the label of `torchrun --tee`.
};

/// What one process wrote on a line. Several may share a line, if one cut in on another.
struct LogLine {
  Speaker speaker;
  std::string_view text;

  bool has(std::string_view phrase) const { return text.find(phrase) != text.npos; }
  /// The text that follows a phrase. It is empty if the phrase is absent.
  std::string_view after(std::string_view phrase) const;
  /// The text between a phrase and the next `end`. It is empty if either is absent.
  std::string_view between(std::string_view phrase, std::string_view end) const;
  /// The whole number that follows a phrase and any spaces. If `ends` has characters, one of them
  /// must follow the number, which shows that it was not cut short.
  std::optional<Count> number_after(std::string_view phrase, std::string_view ends = "") const;
};

/// Removes a terminal's escape sequences, and zero bytes.
std::string without_escapes(std::string_view text);

/// The parts of a line that has no escapes. They refer to it.
std::vector<LogLine> split_by_speaker(std::string_view line);

/// The start of a text, trimmed, and short enough to keep and to show.
std::string excerpt_of(std::string_view text);

}  // namespace lockstep::explain
