#include "sim/check/coverage.hpp"

namespace lockstep {
namespace {

/// From one pass to the next, so that clear() costs little.
constexpr std::size_t kTracksKept = 16;

}  // namespace

void Coverage::add_part(const Stream& stream, Count from, Count to) {
  stream.for_each_run(from, to, [this](const Run& run, Count times) { add(run, times); });
}

void Coverage::add_apart(const Run& run, Count times) {
  if (times != 1) return store(Band::of(run, times));
  if (run.stride == 0) {
    if (run.track >= ranges_.size()) ranges_.resize(run.track + 1);
    Range& frontier = ranges_[run.track];
    store({frontier.first, frontier.end - frontier.first});
    frontier = {run.first, run.first + run.count};
    return;
  }
  if (run.track >= strided_.size()) {
    Budget::hold<Band>(run.track);
    strided_.resize(run.track + 1);
  }
  Band& frontier = strided_[run.track];
  if (frontier.count > 0 && frontier.merge(Band::of(run))) return;
  store(frontier);
  frontier = Band::of(run);
}

void Coverage::store(const Band& band) {
  constexpr std::size_t kWorthCompacting = 1 << 16;
  if (band.count == 0 || (!stored_.empty() && stored_.back().merge(band))) return;
  stored_.push_back(band);
  // A loader that is not sharded gives the same few runs without end.
  if (stored_.size() >= 2 * compacted_size_ + kWorthCompacting) {
    compact(stored_);
    compacted_size_ = stored_.size();
    Budget::hold<Band>(2 * compacted_size_);
  }
}

std::span<const Band> Coverage::bands() {
  for (Range& frontier : ranges_) {
    store({frontier.first, frontier.end - frontier.first});
    frontier = {};
  }
  for (const Band& frontier : strided_) store(frontier);
  ranges_.resize(std::min<std::size_t>(ranges_.size(), kTracksKept));
  strided_.clear();
  compact(stored_);
  return stored_;
}

RowCounts Coverage::count(Count total, Budget& budget) {
  // Mostly every run followed on, and the frontiers lie in order.
  if (!stored_.empty() || !strided_.empty() || ranges_.size() > kTracksKept)
    return count_bands(total, budget);
  Count row = 0;
  Count reads = 0;
  Count first_unread = 0;
  for (const auto [first, end] : ranges_) {
    if (first == end) continue;
    if (first < row) return count_bands(total, budget);
    row = end;
    reads += end - first;
    if (first == first_unread) first_unread = end;
  }
  return {reads, total - reads, 0, reads > 0 ? 1 : 0, reads < total ? first_unread : kMaxCount};
}

RowCounts Coverage::count_bands(Count total, Budget& budget) {
  RowCounts counts;
  const auto tally = [&counts](Count first, Count rows, Count times) {
    if (rows == 0) return;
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
      overlay({&all, 1}, total, budget, [&](const Band& cell, const Depths& depths) {
        tally(cell.first, cell.count, depths[0]);
      });
      return counts;
    }
    tally(row, band.first - row, 0);
    tally(band.first, band.count, band.times);
    row = band.first + band.count;
  }
  tally(row, total - row, 0);
  return counts;
}

}  // namespace lockstep
