// The summary of a sweep's points. Its size does not depend on their number.
#pragma once

#include "sim/explore/sweep/frontier.hpp"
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
  Count last_bin = 0;  ///< The bin of the latest point.
};

/// Points that are invalid for the same reason, ignoring any numbers in the message.
struct InvalidPoints {
  std::string reason;  ///< The first point's message.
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

  /// Points must come in order, with the axes before `changed` as they were for the last point.
  /// `reason` says why the point is invalid, if it is.
  void add(const Point& point, const Place& place, std::size_t changed, std::string_view reason);

  /// Adds the tally of the points that follow this one's.
  void add(const Tally& later);

  Verdict verdict() const;

  CountsBy<PointVerdict> verdicts;
  CountsBy<FindingId> errors;
  CountsBy<FindingId> allowed;  ///< Counted over the safe points.
  CountsBy<Promise> broken;
  CountsBy<UnknownReason> unknown_reasons;  ///< Counted over the unknown points.
  std::vector<AxisTally> axes;

  /// The first thousand stretches of unsafe points.
  std::vector<PointRange> unsafe;

  /// The best few safe points, by fewest wasted rows, fewest warnings, then largest global batch.
  std::vector<Point> best;
  Frontier frontier;

  /// The first few reasons for which points are invalid.
  std::vector<InvalidPoints> invalid;

 private:
  void add_unsafe(const Point& point, const Place& place);
  void add_unsafe(PointRange range);
  void add_safe(const Point& point);
  void add_invalid(std::string_view reason, Count first, Count points);
};

}  // namespace lockstep::explore
