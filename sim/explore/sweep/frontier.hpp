#pragma once

#include <vector>

#include "sim/explore/sweep/point.hpp"

namespace lockstep::explore {

/// The safe points that no other beats on loss, time and rank-hours together. Loss is the share of
/// rows that are lost or repeated.
struct Frontier {
  static constexpr std::size_t kMostPoints = 256;

  /// Takes a safe point that has measures. Points must come in order.
  void add(const Point& point);

  std::vector<Point> points;
  bool is_cut = false;  ///< More points belonged on it than kMostPoints.
};

}  // namespace lockstep::explore
