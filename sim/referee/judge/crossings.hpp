// Finds reductions that fit in shape, and mix unrelated values.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/model/findings/finding.hpp"
#include "sim/referee/record/operation.hpp"

namespace lockstep::referee {

class Crossings {
 public:
  /// Takes the operations with which all of a group's `members` met.
  void see(std::span<const Count> members, std::span<const Operation* const> met);
  std::optional<Finding> finding() const;

 private:
  /// The reductions of one line, in a loop over keys.
  struct KeyedLoop {
    std::map<std::string, Count> first_user;
    /// Ranks that have no key in common, such as each its own files, just add up all of them.
    bool shares_keys = false;
    std::optional<Finding> out_of_order;
  };

  std::optional<Finding> from_other_lines_;
  std::map<Count, KeyedLoop> loops_;
};

}  // namespace lockstep::referee
