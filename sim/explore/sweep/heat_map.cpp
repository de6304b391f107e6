#include "sim/explore/sweep/heat_map.hpp"

namespace lockstep::explore {
namespace {

constexpr std::size_t kMostAxes = 5;
constexpr Count kLongestSide = 64;
constexpr Count kLongestStrip = 256;

int gravity(PointVerdict verdict) {
  constexpr std::array kGravity{2, 4, 3, 1, 0};
  return kGravity[static_cast<std::size_t>(verdict)];
}

std::vector<HeatMap> pair_maps(const std::vector<Axis>& axes,
                               const std::vector<std::size_t>& longest_first, Count side) {
  std::vector<HeatMap> maps;
  for (auto across = longest_first.begin(); across != longest_first.end(); ++across) {
    for (auto down = across + 1; down != longest_first.end(); ++down) {
      HeatMap map{*across, *down, Bins(axes[*across], side), Bins(axes[*down], side)};
      map.cells.resize(map.columns.count * map.rows->count);
      maps.push_back(std::move(map));
    }
  }
  return maps;
}

}  // namespace

void HeatMap::add(const Point& point, const Place& place) {
  const Count row = down ? rows->of(place[*down]) : 0;
  HeatCell& cell = cells[row * columns.count + columns.of(place[across])];
  ++cell.verdicts[point.verdict];
  cell.errors = cell.errors | point.errors;
  cell.broken = cell.broken | point.broken;
  if (cell.example >= 0 && gravity(point.verdict) <= gravity(cell.example_verdict)) return;
  cell.example = point.index;
  cell.example_verdict = point.verdict;
}

std::vector<HeatMap> empty_heat_maps(const Grid& grid) {
  const std::vector<Axis>& axes = grid.axes();
  if (axes.empty()) return {};
  std::vector<std::size_t> shown;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].size() > 1) shown.push_back(i);
  }
  if (shown.size() < 2) {
    const std::size_t across = shown.empty() ? 0 : shown[0];
    const Bins columns(axes[across], kLongestStrip);
    return {{.across = across, .columns = columns, .cells = std::vector<HeatCell>(columns.count)}};
  }
  std::ranges::stable_sort(shown, std::greater(), [&](std::size_t i) { return axes[i].size(); });
  shown.resize(std::min(shown.size(), kMostAxes));
  for (Count side = kLongestSide;; side -= 8) {
    std::vector<HeatMap> maps = pair_maps(axes, shown, side);
    Count cells = 0;
    for (const HeatMap& map : maps) cells += std::ssize(map.cells);
    if (cells <= kMostHeatCells) return maps;
  }
}

}  // namespace lockstep::explore
