// Joins what several files say about the same attempt.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sim/explain/evidence.hpp"
#include "sim/explain/input/input_files.hpp"

namespace lockstep::explain {

/// Each node's log may hold several attempts, and they are matched from the last. Dumps are of the
/// last. A file that contradicts the others is of another run, and so is one in another of
/// torchrun's `attempt_N` folders.
class Attempts {
 public:
  void add(const InputFile& file, std::vector<Evidence> attempts);

  /// In order. It has at least one.
  std::deque<Evidence> finish() &&;

 private:
  using Run = std::deque<Evidence>;

  std::map<Count, std::vector<Run>> by_folder_;
};

}  // namespace lockstep::explain
