#pragma once

#include "sim/model/findings/judgement.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::inline model {

/// The result of checking the source orders that shuffle_shards allows.
struct Orders {
  enum class Method {
    bounds,      ///< No order can fail, and none had to be tried.
    enumerated,  ///< Every distinct arrangement of the sizes was tried. They are equally likely.
    sampled,
  };

  Method method = Method::bounds;

  /// Deliberately worst-case orders are in neither count, so the share is that of a real shuffle.
  Count tried = 0;
  Count failed = 0;

  /// The source indices in an order that fails, or empty. The findings are then those of this
  /// order, and `replay` is the job that reads it unshuffled.
  std::vector<Count> failing;
  Scenario replay;
  Policy policy;

  double failing_share() const { return static_cast<double>(failed) / static_cast<double>(tried); }
};

constexpr auto names_of(Orders::Method /*any*/) { return names("bounds", "enumerated", "sampled"); }

}  // namespace lockstep::inline model
