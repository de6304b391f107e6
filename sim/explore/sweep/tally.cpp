#include "sim/explore/sweep/tally.hpp"

#include <numeric>
#include <tuple>

#include "sim/base/text.hpp"

namespace lockstep::explore {
namespace {

constexpr Count kMostBins = 64;
constexpr std::size_t kMostRanges = 1000;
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
    axes.push_back({bins, std::vector<CountsBy<PointVerdict>>(bins.count)});
  }
}

void Tally::add(const Point& point, const Place& place, std::size_t changed,
                std::string_view reason) {
  const PointVerdict verdict = point.verdict;
  for (std::size_t i = changed; i < place.size(); ++i) axes[i].last_bin = axes[i].bins.of(place[i]);
  for (AxisTally& axis : axes) ++axis.verdicts[axis.last_bin][verdict];
  ++verdicts[verdict];
  switch (verdict) {
    case PointVerdict::safe:
      for (const FindingId id : point.allowed) ++allowed[id];
      if (best.size() < kMostBest || better(point, best.back())) add_safe(point);
      if (point.measured) frontier.add(point);
      return;
    case PointVerdict::skipped: return;
    case PointVerdict::unsafe: return add_unsafe(point, place);
    case PointVerdict::invalid: return add_invalid(reason, point.index, 1);
    case PointVerdict::unknown:
      for (const UnknownReason unknown_reason : point.unknown_reasons)
        ++unknown_reasons[unknown_reason];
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

void Tally::add(const Tally& later) {
  verdicts.add(later.verdicts);
  errors.add(later.errors);
  allowed.add(later.allowed);
  broken.add(later.broken);
  unknown_reasons.add(later.unknown_reasons);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    axes[i].unsafe.add(later.axes[i].unsafe);
    for (std::size_t bin = 0; bin < axes[i].verdicts.size(); ++bin)
      axes[i].verdicts[bin].add(later.axes[i].verdicts[bin]);
  }
  for (const PointRange range : later.unsafe) add_unsafe(range);
  for (const Point& point : later.best) add_safe(point);
  for (const Point& point : later.frontier.points) frontier.add(point);
  frontier.is_cut |= later.frontier.is_cut;
  for (const InvalidPoints& kind : later.invalid) add_invalid(kind.reason, kind.first, kind.points);
}

Verdict Tally::verdict() const {
  if (verdicts[PointVerdict::unsafe] > 0) return Verdict::unsafe;
  const Count safe = verdicts[PointVerdict::safe];
  return safe > 0 && safe + verdicts[PointVerdict::skipped] == verdicts.total() ? Verdict::safe
                                                                                : Verdict::unknown;
}

}  // namespace lockstep::explore
