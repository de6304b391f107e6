#include "sim/sweep/tally.hpp"

#include <numeric>
#include <tuple>

#include "sim/support/text.hpp"

namespace lockstep {
namespace {

constexpr Count kMostBins = 64;
constexpr std::size_t kMostRanges = 6;
constexpr std::size_t kMostBest = 5;
constexpr std::size_t kMostReasons = 16;

inline bool better(const Point& a, const Point& b) {
  const auto order = [](const Point& point) {
    return std::tuple(saturating_add(point.unread, point.repeated), point.warnings,
                      -point.step_rows);
  };
  return order(a) < order(b);
}

}  // namespace

void UnsafeSpan::add(const UnsafeSpan& other) {
  if (other.empty()) return;
  if (stride != 1) {
    stride = std::gcd(stride, other.stride);
    if (!empty()) stride = std::gcd(stride, other.least - least);
  }
  least = std::min(least, other.least);
  most = std::max(most, other.most);
}

Tally::Tally(const Grid& grid) {
  for (const Axis& axis : grid.axes()) {
    const Bins bins(axis, kMostBins);
    axes.push_back({bins, std::vector<CountsBy<Standing>>(bins.count)});
  }
}

void Tally::clear() {
  standings = {};
  errors = allowed = {};
  broken = {};
  doubts = {};
  for (AxisTally& axis : axes) {
    std::ranges::fill(axis.standings, CountsBy<Standing>{});
    axis.unsafe = {};
  }
  unsafe.clear();
  best.clear();
  invalid.clear();
}

void Tally::add(const Point& point, const Place& place, std::size_t changed,
                std::string_view reason) {
  const Standing standing = point.standing;
  for (std::size_t i = changed; i < place.size(); ++i) axes[i].last_bin = axes[i].bins.of(place[i]);
  for (AxisTally& axis : axes) ++axis.standings[axis.last_bin][standing];
  ++standings[standing];
  switch (standing) {
    case Standing::safe:
      for (const FindingId id : point.allowed) ++allowed[id];
      if (best.size() < kMostBest || better(point, best.back())) add_safe(point);
      return;
    case Standing::unsafe: return add_unsafe(point, place);
    case Standing::invalid: return add_invalid(reason, point.index, 1);
    case Standing::unknown:
      for (const Doubt doubt : point.doubts) ++doubts[doubt];
  }
}

void Tally::add_unsafe(const Point& point, const Place& place) {
  for (const FindingId id : point.errors) ++errors[id];
  for (const Promise promise : point.broken) ++broken[promise];
  for (std::size_t i = 0; i < axes.size(); ++i) axes[i].unsafe.add({place[i], place[i]});
  add_unsafe({point.index, point.index});
}

void Tally::add_unsafe(PointRange range) {
  if (!unsafe.empty() && unsafe.back().last + 1 == range.first) {
    unsafe.back().last = range.last;
  } else if (unsafe.size() < kMostRanges) {
    unsafe.push_back(range);
  }
}

void Tally::add_safe(const Point& point) {
  best.insert(std::ranges::upper_bound(best, point, better), point);
  if (best.size() > kMostBest) best.pop_back();
}

void Tally::add_invalid(std::string_view reason, Count first, Count points) {
  const auto same = std::ranges::find_if(invalid, [&](const InvalidPoints& known) {
    return known.reason == reason || without_digits(known.reason) == without_digits(reason);
  });
  if (same != invalid.end()) {
    same->points += points;
  } else if (invalid.size() < kMostReasons) {
    invalid.push_back({std::string(reason), first, points});
  }
}

void Tally::write(WireWriter& wire) const {
  wire.put(standings);
  wire.put(errors);
  wire.put(allowed);
  wire.put(broken);
  wire.put(doubts);
  for (const AxisTally& axis : axes) {
    wire.put(axis.unsafe);
    wire.put_all(axis.standings);
  }
  wire.put_all(unsafe);
  wire.put_all(best);
  wire.put(invalid.size());
  for (const InvalidPoints& kind : invalid) {
    wire.put(kind.reason);
    wire.put(kind.first);
    wire.put(kind.points);
  }
}

void Tally::add(WireReader& wire) {
  standings.add(wire.get<CountsBy<Standing>>());
  errors.add(wire.get<CountsBy<FindingId>>());
  allowed.add(wire.get<CountsBy<FindingId>>());
  broken.add(wire.get<CountsBy<Promise>>());
  doubts.add(wire.get<CountsBy<Doubt>>());
  for (AxisTally& axis : axes) {
    axis.unsafe.add(wire.get<UnsafeSpan>());
    std::size_t bin = 0;
    wire.get_each<CountsBy<Standing>>(
        [&](const CountsBy<Standing>& counts) { axis.standings.at(bin++).add(counts); });
  }
  wire.get_each<PointRange>([&](PointRange range) { add_unsafe(range); });
  wire.get_each<Point>([&](const Point& point) { add_safe(point); });
  for (auto kinds = wire.get<std::size_t>(); kinds > 0; --kinds) {
    const std::string_view reason = wire.text();
    const auto first = wire.get<Count>();
    add_invalid(reason, first, wire.get<Count>());
  }
}

Verdict Tally::verdict() const {
  if (standings[Standing::unsafe] > 0) return Verdict::unsafe;
  return standings[Standing::safe] == standings.total() ? Verdict::safe : Verdict::unknown;
}

}  // namespace lockstep
