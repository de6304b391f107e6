// The conditions that a campaign should reach. One that it never does is a hole in it.
#pragma once

#include <span>
#include <string_view>

#include "fuzz/generators/generate.hpp"

namespace lockstep::fuzz {

struct Edge {
  std::string_view name;

  /// The key that a case needs to reach it, for telling whether a campaign could have.
  Key needs;
  bool (*reached)(const Scenario&);
};

std::span<const Edge> all_edges();

bool applies(const Edge& edge, const Space& space);

}  // namespace lockstep::fuzz
