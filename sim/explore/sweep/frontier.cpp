#include "sim/explore/sweep/frontier.hpp"

#include <ranges>

namespace lockstep::explore {
namespace {

bool is_no_worse(const Measures& a, const Measures& b) {
  return a.time_s <= b.time_s && a.rank_hours <= b.rank_hours &&
         a.wasted_share() <= b.wasted_share();
}

}  // namespace

void Frontier::add(const Point& point) {
  const Measures& measures = point.measures;
  // Neighbours in a grid are alike, so the latest points are the likeliest to beat this one.
  for (const Point& known : std::views::reverse(points)) {
    if (!is_no_worse(known.measures, measures)) continue;
    if (!is_no_worse(measures, known.measures)) return;
    if (points.size() < kMostPoints) return points.push_back(point);  // They tie.
    is_cut = true;
    return;
  }
  std::erase_if(points, [&](const Point& known) { return is_no_worse(measures, known.measures); });
  if (points.size() < kMostPoints) return points.push_back(point);
  is_cut = true;
}

}  // namespace lockstep::explore
