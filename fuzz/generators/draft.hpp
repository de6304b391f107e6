#pragma once

#include <iterator>

#include "fuzz/generators/generate.hpp"

namespace lockstep::fuzz {

/// A Draft is a scenario being generated. Fixed keys come first, so draws can aim at their edges.
struct Draft {
  const Space& space;
  Choices& draw;
  Scenario scenario = space.fixed;

  /// A free key is picked one time in `odds`. It is then marked as given, and the caller sets it.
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

  /// The size is usually from 1 to `usual`. One time in six it is from 1 to `most`, with a bias
  /// toward powers of two and their neighbours.
  Count size(Count usual, Count most);
};

/// A loader that assigns whole sources to workers more often gets about one source per worker.
void draw_rows(Draft& draft, bool assigns_sources);
void draw_job(Draft& draft);
void draw_ring(Draft& draft);

}  // namespace lockstep::fuzz
