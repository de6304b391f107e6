#pragma once

#include <string>
#include <vector>

#include "sim/model/scenario/scenario.hpp"

namespace lockstep::fuzz {

/// A Violation is one way in which a case fails. Violations with equal ids count as one failure.
struct Violation {
  std::string id;
  std::string detail;

  /// A fatal violation ends the campaign. A slow one takes too long to repeat, so it is not shrunk.
  bool is_fatal = false;
  bool is_slow = false;
  std::string answer;  ///< The plan that a subject gave.
};

using Violations = std::vector<Violation>;

/// Each thread has its own Oracle, so an oracle may keep a workspace or a child process.
class Oracle {
 public:
  virtual ~Oracle() = default;

  /// An invalid scenario throws an InputError.
  virtual Violations judge(const Scenario& scenario) = 0;
};

}  // namespace lockstep::fuzz
