#include "sim/check/coverage.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::check {

void Coverage::reset(std::span<const Count> starts) {
  frontiers_.resize(starts.size() - 1);
  for (std::size_t source = 0; source < frontiers_.size(); ++source)
    frontiers_[source] = {starts[source], starts[source], starts[source]};
  strided_frontiers_.clear();
  stored_.clear();
  last_source_ = compacted_size_ = 0;
}

/// Readers visit the sources in order, so this searches from the last answer in doubling strides.
std::size_t Coverage::source_of(Count row) {
  std::size_t low = row < frontiers_[last_source_].source_start ? 0 : last_source_;
  std::size_t stride = 1;
  for (; low + stride < frontiers_.size() && frontiers_[low + stride].source_start <= row;
       stride *= 2)
    low += stride;
  const auto between =
      std::span(frontiers_).first(std::min(low + stride, frontiers_.size())).subspan(low + 1);
  const auto after = std::ranges::upper_bound(between, row, {}, &Frontier::source_start);
  return last_source_ = low + (after - between.begin());
}

void Coverage::add(const Run& run, Count times) {
  if (times != 1) return store({run, times});
  const std::size_t source = source_of(run.first);
  if (run.stride == 0) {
    Frontier& frontier = frontiers_[source];
    if (frontier.end != run.first) {
      store({Run::range(frontier.first, frontier.end - frontier.first)});
      frontier.first = run.first;
    }
    frontier.end = run.first + run.count;
    return;
  }
  if (source >= strided_frontiers_.size()) {
    Budget::hold<Band>(source);
    strided_frontiers_.resize(source + 1);
  }
  Band& frontier = strided_frontiers_[source];
  if (frontier.count == 0 || !frontier.merge({run})) store(std::exchange(frontier, {run}));
}

void Coverage::add(const Stream& stream, Count from, Count to) {
  // A run usually continues the next source's frontier, so that one is tried before a search.
  const std::span<Frontier> frontiers = frontiers_;
  std::size_t next = 0;
  stream.for_each_run(from, to, [&](const Run& run, Count times) {
    if (next < frontiers.size() && frontiers[next].end == run.first && run.stride == 0 &&
        times == 1) {
      frontiers[next++].end += run.count;
    } else {
      add(run, times);
      next = last_source_ + 1;
    }
  });
}

void Coverage::add_alike(const Stream& stream, Count to, Count ranks) {
  stream.for_each_run(0, to, [&](const Run& run, Count times) {
    if (run.stride == 0) return store({Run::range(run.first, run.count * ranks), times});
    const Count rest = run.count % run.block;
    const Count whole = run.count - rest;
    const Count block = run.block * ranks;
    store({Run::strided(run.first, whole * ranks, block, whole == run.block ? block : run.stride),
           times});
    if (rest > 0) store({Run::strided(run.row(whole), rest * ranks, rest, run.block), times});
  });
}

void Coverage::store(const Band& band) {
  constexpr std::size_t kWorthCompacting = 1 << 16;
  if (band.count == 0 || (!stored_.empty() && stored_.back().merge(band))) return;
  stored_.push_back(band);
  // An unsharded loader repeats the same few runs for every reader, so duplicates are merged.
  if (stored_.size() >= 2 * compacted_size_ + kWorthCompacting) {
    compact(stored_);
    compacted_size_ = stored_.size();
    Budget::hold<Band>(2 * compacted_size_);
  }
}

std::span<const Band> Coverage::bands() {
  for (Frontier& frontier : frontiers_) {
    store({Run::range(frontier.first, frontier.end - frontier.first)});
    frontier.first = frontier.end;
  }
  for (const Band& frontier : strided_frontiers_) store(frontier);
  strided_frontiers_.clear();
  compact(stored_);
  return stored_;
}

RowCounts Coverage::count(Count total, Budget& budget, const Renumbering* renumbering) {
  // In the usual case every run extended a frontier, and the frontiers alone give the counts.
  if (!stored_.empty() || !strided_frontiers_.empty() || renumbering != nullptr)
    return count_bands(total, budget, renumbering);
  Count row = 0;
  Count reads = 0;
  Count first_unread = 0;
  for (const auto [source_start, first, end] : frontiers_) {
    if (first == end) continue;
    if (first < row) return count_bands(total, budget, renumbering);
    row = end;
    reads += end - first;
    if (first == first_unread) first_unread = end;
  }
  return {reads, total - reads, 0, reads > 0 ? 1 : 0, reads < total ? first_unread : kMaxCount};
}

RowCounts Coverage::count_bands(Count total, Budget& budget, const Renumbering* renumbering) {
  RowCounts counts;
  const auto tally = [&](const Run& cell, Count times) {
    const Count rows = cell.count;
    if (rows == 0) return;
    const Count first =
        renumbering != nullptr && times != 1 ? renumbering->lowest_real_row(cell) : cell.first;
    counts.reads = saturating_add(counts.reads, saturating_mul(rows, times));
    counts.max_reads = std::max(counts.max_reads, times);
    if (times == 0) {
      counts.unread += rows;
      counts.first_unread = std::min(counts.first_unread, first);
    } else if (times > 1) {
      counts.repeated = saturating_add(counts.repeated, saturating_mul(rows, times - 1));
      counts.first_repeated = std::min(counts.first_repeated, first);
    }
  };

  const std::span<const Band> all = bands();
  Count row = 0;
  for (const Band& band : all) {
    if (band.stride != 0 || band.first < row) {
      counts = {};
      overlay({&all, 1}, total, budget,
              [&](const Band& cell, const Depths& depths) { tally(cell, depths[0]); });
      return counts;
    }
    tally(Run::range(row, band.first - row), 0);
    tally(band, band.times);
    row = band.first + band.count;
  }
  tally(Run::range(row, total - row), 0);
  return counts;
}

}  // namespace lockstep::check
