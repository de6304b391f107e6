#pragma once

#include <string>
#include <vector>

#include "sim/model/scenario/scenario.hpp"

namespace lockstep::fuzz {

/// One way in which a case fails. Two cases fail alike if their ids are equal.
struct Violation {
  std::string id;
  std::string detail;

  /// The campaign cannot go on; and trying it again would take too long for shrinking.
  bool is_fatal = false;
  bool is_slow = false;
};

using Violations = std::vector<Violation>;

/// Judges cases. One thread uses it, so it may keep a workspace or a process.
class Oracle {
 public:
  virtual ~Oracle() = default;

  /// Throws an InputError for a scenario that is not valid.
  virtual Violations judge(const Scenario& scenario) = 0;
};

}  // namespace lockstep::fuzz
