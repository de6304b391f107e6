// Scenarios from choices. A choice of 0 is always the plainest, so smaller choices make smaller
// cases.
#pragma once

#include "sim/base/choices.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::fuzz {

/// The scenarios that a campaign ranges over.
struct Space {
  /// Keys that every case has, with these values.
  Scenario fixed;

  /// Keys that no case has, unless they are fixed.
  KeySet excluded;

  bool jobs = true;
  bool rings = false;

  /// Every job has a restart; and has read sessions. Other cases would be wasted on some targets.
  bool always_restarts = false;
  bool always_sessions = false;

  bool is_free(Key key) const { return !fixed.given.contains(key) && !excluded.contains(key); }
};

/// It may be one that Job or Ring refuses, where fixed keys do not go with those that were drawn.
Scenario generate(const Space& space, Choices& choices);

inline bool is_ring(const Scenario& scenario) { return scenario.elements.has_value(); }

}  // namespace lockstep::fuzz
