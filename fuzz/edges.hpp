// A campaign should reach each of these edge conditions. One that it misses is a coverage gap.
#pragma once

#include <span>
#include <string_view>

#include "fuzz/generators/generate.hpp"

namespace lockstep::fuzz {

struct Edge {
  std::string_view name;

  /// A campaign that excludes this key is not expected to reach the edge.
  Key needs;
  bool (*reached)(const Scenario&);
};

std::span<const Edge> all_edges();

bool applies(const Edge& edge, const Space& space);

}  // namespace lockstep::fuzz
