// Scenarios are built from choices. 0 is the simplest choice, so small choices give small cases.
#pragma once

#include "sim/base/choices.hpp"
#include "sim/explore/sweep/axis.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::fuzz {

/// A Space is the set of scenarios that a campaign draws from.
struct Space {
  /// Every case has these keys, with these values.
  Scenario fixed;

  /// No case has these keys, unless they are fixed.
  KeySet excluded;

  bool jobs = true;
  bool rings = false;
  bool predicts = true;  ///< Whether `predict` is among the modes that are drawn.

  /// These flags give every job restarts, read sessions or an unusual loop, for goals that need
  /// them.
  bool always_restarts = false;
  bool always_sessions = false;
  bool always_loops = false;
  bool always_mixes = false;  ///< Every job whose loader can mix its sources does.

  /// Some jobs have thousands of ranks or sources, and a ring's ranks all have one length.
  bool is_for_subject = false;
  /// These keys take only their axis's values. For `rows`, each source does, and the total is at
  /// most the largest.
  std::vector<explore::Axis> bounds;

  bool is_within_bounds(const Scenario& scenario) const;
  bool is_free(Key key) const { return !fixed.given.contains(key) && !excluded.contains(key); }
};

/// Job or Ring may reject the result, if the fixed keys conflict with the generated ones.
Scenario generate(const Space& space, Choices& choices);

inline bool is_ring(const Scenario& scenario) { return scenario.elements.has_value(); }

}  // namespace lockstep::fuzz
