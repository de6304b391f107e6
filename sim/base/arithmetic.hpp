// Arithmetic on counts, which are never negative.
#pragma once

#include <limits>
#include <lockstep/core/shape.hpp>

namespace lockstep::inline base {

inline constexpr Count kMaxCount = std::numeric_limits<Count>::max();

constexpr Count ceil_div(Count a, Count b) { return a / b + (a % b != 0 ? 1 : 0); }

/// How many items reader `index` gets when they are split round-robin over `readers`.
constexpr Count round_robin_share(Count items, Count index, Count readers) {
  return items / readers + (index < items % readers ? 1 : 0);
}

constexpr Count saturating_add(Count a, Count b) { return a > kMaxCount - b ? kMaxCount : a + b; }

constexpr Count saturating_mul(Count a, Count b) {
  Count product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kMaxCount : product;
}

/// a * b / c, rounded down, where a * b may pass 2^63 but the result does not.
constexpr Count scaled(Count a, Count b, Count c) {
  return static_cast<Count>(static_cast<__int128_t>(a) * b / c);
}

}  // namespace lockstep::inline base
