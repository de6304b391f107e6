// What a sweep keeps of one scenario.
#pragma once

#include "sim/model/findings/judgement.hpp"
#include "sim/model/loaders/promise.hpp"

namespace lockstep::explore {

/// A Verdict; or `invalid` for a point that is not a valid scenario; or `skipped` for one that does
/// not exist, such as a shape that does not divide `global_batch`.
enum class PointVerdict { safe, unsafe, unknown, invalid, skipped };
constexpr auto names_of(PointVerdict /*any*/) {
  return names("safe", "unsafe", "unknown", "invalid", "skipped");
}

inline bool is_judged(PointVerdict verdict) { return verdict < PointVerdict::invalid; }

/// A count for each value of an enum.
template <class Enum>
struct CountsBy {
  Count& operator[](Enum value) { return counts[static_cast<std::size_t>(value)]; }
  Count operator[](Enum value) const { return counts[static_cast<std::size_t>(value)]; }

  Count total() const {
    Count sum = 0;
    for (const Count count : counts) sum += count;
    return sum;
  }

  void add(const CountsBy& other) {
    for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += other.counts[i];
  }

  /// Calls visit(value, count) for each count above 0.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] > 0) visit(static_cast<Enum>(i), counts[i]);
    }
  }

  std::array<Count, kNames<Enum>.size()> counts{};
};

inline Count judged(const CountsBy<PointVerdict>& points) {
  return points.total() - points[PointVerdict::invalid] - points[PointVerdict::skipped];
}

struct Point {
  FindingIds errors;
  FindingIds allowed;  ///< Errors that the policy lowered to warnings.
  Promises broken;
  EnumSet<UnknownReason> unknown_reasons;
  Count index = 0;
  Count warnings = 0;

  // `counted` is false, and these counts unset, for a ring, a loader error or a spent budget.
  Count unread = 0;
  Count repeated = 0;
  Count fewest_batches = 0;
  Count most_batches = 0;
  Count step_rows = 0;  ///< World size times batch size.
  Count grad_accum = 1;
  Measures measures;
  bool measured = false;
  bool counted = false;
  bool sampled = false;  ///< `unread` and `repeated` are of the worst draw, for ranking alone.

  PointVerdict verdict = PointVerdict::invalid;
};

}  // namespace lockstep::explore
