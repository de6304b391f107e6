// Finds where two ranks' Traces first part.
#pragma once

#include <optional>

#include "sim/base/budget.hpp"
#include "sim/model/loops/trace.hpp"

namespace lockstep::inline model {

/// The first calls of two ranks that do not pair up.
struct Parting {
  struct Side {
    Count rank = 0;
    Call call;
  };

  TracePosition position = 0;  ///< The calls that paired before these.
  Side one;
  Side other;
};

/// Leaves the ranks' numbers at 0. The cost depends on the traces' nodes, and not on their repeats.
std::optional<Parting> first_parting(const Trace& one, const Trace& other, Budget& budget);

/// The type of `first_parting`. The fuzzer substitutes faulty ones.
using Matcher = std::optional<Parting> (*)(const Trace&, const Trace&, Budget&);

}  // namespace lockstep::inline model
