// All that a sweep remembers of its points. Its size does not depend on how many there are.
#pragma once

#include "sim/explore/sweep/grid.hpp"
#include "sim/explore/sweep/point.hpp"

namespace lockstep::explore {

/// Where on an axis the unsafe points lie: from `least` to `most`, a multiple of `stride` apart.
struct UnsafeSpan {
  Count least = kMaxCount;
  Count most = -1;
  Count stride = 0;

  bool empty() const { return most < 0; }
  void add(const UnsafeSpan& other);
};

struct AxisTally {
  Bins bins;
  std::vector<CountsBy<PointVerdict>> verdicts;  ///< For each bin.
  UnsafeSpan unsafe;
  Count last_bin = 0;  ///< That of the latest point.
};

/// Points that are not valid for one reason, numbers aside.
struct InvalidPoints {
  std::string reason;  ///< That of the first.
  Count first = 0;
  Count points = 0;
};

struct PointRange {
  Count first = 0;
  Count last = 0;
};

class Tally {
 public:
  Tally() = default;
  explicit Tally(const Grid& grid);

  /// Points must come in order. The axes before `changed` are where they were for the last one.
  /// `reason` is why an invalid one is.
  void add(const Point& point, const Place& place, std::size_t changed, std::string_view reason);

  /// Adds the tally of the points that follow this one's.
  void add(const Tally& later);

  Verdict verdict() const;

  CountsBy<PointVerdict> verdicts;
  CountsBy<FindingId> errors;
  CountsBy<FindingId> allowed;  ///< Of the safe points.
  CountsBy<Promise> broken;
  CountsBy<UnknownReason> unknown_reasons;  ///< Of the unknown points.
  std::vector<AxisTally> axes;

  /// The first few stretches of unsafe points.
  std::vector<PointRange> unsafe;

  /// A few safe points: those that lose or double the fewest rows, then those with the fewest
  /// warnings, then those with the most rows in a step.
  std::vector<Point> best;

  /// The first few reasons.
  std::vector<InvalidPoints> invalid;

 private:
  void add_unsafe(const Point& point, const Place& place);
  void add_unsafe(PointRange range);
  void add_safe(const Point& point);
  void add_invalid(std::string_view reason, Count first, Count points);
};

}  // namespace lockstep::explore
