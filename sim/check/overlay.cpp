// With the rows written out in lines of one stride's width, a band is a few rectangles. A sweep
// down the lines keeps the edges of those that are open, and each gap between two edges is a cell.
#include "sim/check/overlay.hpp"

#include <iterator>
#include <numeric>
#include <tuple>

#include "sim/base/arithmetic.hpp"

namespace lockstep::check {
namespace {

struct Edge {
  Count top = 0;
  Count bottom = 0;
  Count column = 0;
  Count change = 0;
  std::size_t layer = 0;
};

/// An extra layer holds every row, so that the sweep also finds rows that are in no band.
constexpr std::size_t kAllRows = kMaxLayers;

/// Returns a common multiple of the strides, or `total` (a single line) if none is smaller.
Count line_width(std::span<const std::span<const Band>> layers, Count total) {
  Count width = 1;
  for (const auto& bands : layers) {
    for (const Band& band : bands) {
      if (band.stride == 0 || band.count <= band.block || width % band.stride == 0) continue;
      width = saturating_mul(width / std::gcd(width, band.stride), band.stride);
      if (width >= total) return total;
    }
  }
  return width == 1 ? total : width;
}

class Rectangles {
 public:
  Rectangles(Count width, Budget& budget) : width_(width), budget_(budget) {}

  void add(const Band& band, std::size_t layer) {
    layer_ = layer;
    times_ = band.times;
    if (band.stride == 0 || band.count <= band.block) return add_range(band.first, band.count);
    const Count blocks = band.count / band.block;
    const Count blocks_in_line = width_ % band.stride == 0 ? width_ / band.stride : blocks;
    for (Count i = 0; i < std::min(blocks, blocks_in_line); ++i) {
      add_column(band.first + i * band.stride, band.block,
                 round_robin_share(blocks, i, blocks_in_line));
    }
    if (const Count rest = band.count % band.block; rest > 0)
      add_range(band.first + blocks * band.stride, rest);
  }

  std::vector<Edge> edges;

 private:
  void add_range(Count first, Count count) {
    const Count head = std::min(count, (width_ - first % width_) % width_);
    const Count lines = (count - head) / width_;
    add_column(first, head, 1);
    add_column(first + head, width_, lines);
    add_column(first + head + lines * width_, (count - head) % width_, 1);
  }

  /// Adds `block` rows from `first` on each of `lines` lines. A block may wrap to the next line.
  void add_column(Count first, Count block, Count lines) {
    if (block == 0 || lines == 0) return;
    budget_.spend(1);
    Budget::hold<Edge>(edges.size() + 2);
    const Count top = first / width_;
    const Count left = first % width_;
    const Count fits = std::min(block, width_ - left);
    edges.push_back({top, top + lines, left, times_, layer_});
    edges.push_back({top, top + lines, left + fits, -times_, layer_});
    add_column(first + fits, block - fits, lines);
  }

  Count width_;
  Budget& budget_;
  std::size_t layer_ = 0;
  Count times_ = 1;
};

}  // namespace

void compact(std::vector<Band>& bands) {
  const auto before = [](const Band& a, const Band& b) {
    return std::tie(a.stride, a.first, a.count, a.block) <
           std::tie(b.stride, b.first, b.count, b.block);
  };
  if (bands.size() < 2) return;
  if (!std::ranges::is_sorted(bands, before)) std::ranges::sort(bands, before);
  const auto squeeze = [&](auto absorb) {
    auto kept = bands.begin();
    for (auto next = kept + 1; next != bands.end(); ++next) {
      if (!absorb(*kept, *next)) *++kept = *next;
    }
    bands.erase(kept + 1, bands.end());
  };
  squeeze([&](Band& kept, const Band& next) {
    if (before(kept, next)) return false;
    kept.times = saturating_add(kept.times, next.times);
    return true;
  });
  squeeze([](Band& kept, const Band& next) { return kept.merge(next); });
}

void overlay(std::span<const std::span<const Band>> layers, Count total, Budget& budget,
             const std::function<void(const Band& cell, const Depths&)>& visit) {
  if (total == 0) return;
  const Count width = line_width(layers, total);
  Rectangles rectangles(width, budget);
  rectangles.add({{0, total}}, kAllRows);
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    for (const Band& band : layers[layer]) rectangles.add(band, layer);
  }
  std::vector<Edge>& edges = rectangles.edges;
  std::ranges::sort(edges, [](const Edge& a, const Edge& b) {
    return std::tie(a.top, a.column) < std::tie(b.top, b.column);
  });

  std::vector<Edge> open;
  auto next = edges.begin();
  for (Count top = 0; next != edges.end() || !open.empty();) {
    const auto carried = std::ssize(open);
    for (; next != edges.end() && next->top == top; ++next) open.push_back(*next);
    std::ranges::inplace_merge(open, open.begin() + carried, {}, &Edge::column);
    budget.spend(std::ssize(open));
    Count bottom = next != edges.end() ? next->top : kMaxCount;
    for (const Edge& edge : open) bottom = std::min(bottom, edge.bottom);

    Depths depths{};
    Count exists = 0;
    Count left = 0;
    for (const Edge& edge : open) {
      if (const Count block = edge.column - left; block > 0 && exists > 0) {
        const bool solid = block == width || bottom - top == 1;
        visit({{top * width + left, block * (bottom - top), solid ? 0 : width, solid ? 0 : block}},
              depths);
      }
      left = edge.column;
      (edge.layer == kAllRows ? exists : depths[edge.layer]) += edge.change;
    }
    std::erase_if(open, [&](const Edge& edge) { return edge.bottom == bottom; });
    top = bottom;
  }
}

}  // namespace lockstep::check
