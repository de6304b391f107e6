#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/model/loops/trace.hpp"
#include "sim/referee/record/record.hpp"

namespace lockstep::referee {

/// A collective, a send or a receive that one rank has issued.
struct Operation {
  explicit Operation(const Record& record);

  /// The name, with the sizes if `in_full`.
  std::string words(bool in_full) const;

  Count number = 0;  ///< Among its rank's operations.
  std::string kind;
  std::string name;
  std::string shape;     ///< What all ranks must agree on: size, type, reduce operation and root.
  std::string handling;  ///< The exception that the rank was handling, if any.
  Place place;
  Call call;  ///< Two operations fit if their calls pair up, as in a job that `check` traces.
  std::optional<Count> peer;  ///< Of a send or a receive. -1 receives from any rank.
  Count tag = 0;

  /// For a reduction, a hash of the source that says what is reduced. It is 0 for gradients.
  std::optional<Count> meaning;
  std::vector<std::string> keys;
  bool is_zeros = false;
};

}  // namespace lockstep::referee
