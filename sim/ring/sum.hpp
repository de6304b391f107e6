// A Sum replaces an element's value with a record of which ranks' inputs it holds.
#pragma once

#include <cstdint>

#include "sim/model/findings/finding.hpp"

namespace lockstep::ring {

/// One call's inputs from `count` consecutive ranks, starting at ring position `first`, each added
/// once. Any other combination of inputs is recorded as a `flaw`.
struct Sum {
  std::int32_t call = 0;
  std::int32_t first = 0;
  std::int32_t count = 0;
  Cause flaw = Cause::plain;

  static Sum flawed(Cause flaw) { return {.flaw = flaw}; }

  friend bool operator==(const Sum&, const Sum&) = default;
};

inline Sum add(Sum a, Sum b, Count world_size) {
  if (a.flaw != Cause::plain) return a;
  if (b.flaw != Cause::plain) return b;
  if (a.call != b.call) return Sum::flawed(Cause::other_call);
  const auto precedes = [&](const Sum& left, const Sum& right) {
    const Count next = left.first + left.count;
    return next == right.first || next - world_size == right.first;
  };
  const std::int32_t count = a.count + b.count;
  if (count > world_size) return Sum::flawed(Cause::counted_twice);
  if (!precedes(a, b)) std::swap(a, b);
  if (!precedes(a, b)) return Sum::flawed(Cause::counted_twice);
  // A complete sum always has first = 0, so that neighbouring spans compare equal and merge.
  return {.call = a.call, .first = count == world_size ? 0 : a.first, .count = count};
}

}  // namespace lockstep::ring
