// A Sum replaces an element's value with a record of which ranks' inputs it holds.
#pragma once

#include <cstdint>

#include "sim/model/findings/finding.hpp"

namespace lockstep::ring {

/// One call's inputs from `count` consecutive ranks, starting at ring position `first`, each added
/// once. Any other combination of inputs is recorded as a `flaw`.
struct Sum {
  std::int32_t call = 0;
  std::int16_t first = 0;
  std::int16_t count = 0;

  // A ring of W ranks holds W * W sums, so a flaw takes no room of its own.
  static Sum flawed(Cause flaw) { return {.call = static_cast<std::int32_t>(flaw)}; }
  Cause flaw() const { return count == 0 ? static_cast<Cause>(call) : Cause::plain; }

  friend bool operator==(const Sum&, const Sum&) = default;
};

inline Sum add(Sum a, Sum b, Count world_size) {
  if (a.flaw() != Cause::plain) return a;
  if (b.flaw() != Cause::plain) return b;
  if (a.call != b.call) return Sum::flawed(Cause::other_call);
  const auto precedes = [&](const Sum& left, const Sum& right) {
    const Count next = left.first + left.count;
    return next == right.first || next - world_size == right.first;
  };
  const auto count = static_cast<std::int16_t>(a.count + b.count);
  if (count > world_size) return Sum::flawed(Cause::counted_twice);
  if (!precedes(a, b)) std::swap(a, b);
  if (!precedes(a, b)) return Sum::flawed(Cause::counted_twice);
  // A complete sum always has first = 0, so that neighbouring spans compare equal and merge.
  return {.call = a.call, .first = count == world_size ? std::int16_t{0} : a.first, .count = count};
}

}  // namespace lockstep::ring
