#pragma once

#include <iterator>

#include "fuzz/generators/generate.hpp"

namespace lockstep::fuzz {

/// A scenario that is being drawn. Fixed keys are there from the start, so what is drawn can aim at
/// their edges.
struct Draft {
  const Space& space;
  Choices& draw;
  Scenario scenario = space.fixed;

  /// Whether the key is to be drawn, one time in `odds`. If so, it counts as given.
  bool sets(Key key, Count odds = 1) {
    if (!space.is_free(key) || !draw.one_in(odds)) return false;
    scenario.set(key);
    return true;
  }

  template <class T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[draw.up_to(std::ssize(values) - 1)];
  }

  template <class Enum>
  Enum any() {
    return static_cast<Enum>(draw.up_to(std::ssize(kNames<Enum>) - 1));
  }

  /// From 1: mostly up to `usual`, and one time in six up to `most`, where round numbers and their
  /// neighbours are favoured.
  Count size(Count usual, Count most);
};

/// A loader that `assigns_sources` more often gets about as many of them as it has readers.
void draw_rows(Draft& draft, bool assigns_sources);
void draw_job(Draft& draft);
void draw_ring(Draft& draft);

}  // namespace lockstep::fuzz
