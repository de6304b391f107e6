#include <algorithm>
#include <limits>
#include <lockstep/core/exact_stream.hpp>
#include <lockstep/core/permutation.hpp>
#include <numeric>

namespace lockstep {
namespace {

using detail::Permutation;
using detail::require;

/// The running totals of the stretches' lengths, from 0.
std::vector<Count> totals_of(const std::vector<Stretch>& stretches) {
  std::vector<Count> totals{0};
  Count end = 0;
  for (const Stretch& stretch : stretches) {
    require(end <= stretch.start && stretch.start <= stretch.end,
            "stretches must be ascending and disjoint");
    end = stretch.end;
    totals.push_back(totals.back() + (stretch.end - stretch.start));
  }
  return totals;
}

/// Calls visit(index, from, to) for each part that overlaps the stretch. `starts` are running
/// totals.
template <class Visit>
void for_each_part(const std::vector<Count>& starts, Stretch stretch, Visit visit) {
  auto part = std::ranges::upper_bound(starts, stretch.start) - 1;
  for (; stretch.start < stretch.end; ++part) {
    const Count end = std::min(stretch.end, part[1]);
    if (stretch.start < end) visit(part - starts.begin(), stretch.start - *part, end - *part);
    stretch.start = end;
  }
}

}  // namespace

StreamOrder::StreamOrder(std::span<const Count> block_rows, Count window,
                         std::optional<std::uint64_t> seed, Count epoch)
    : blocks_(block_rows.size()), starts_{0}, window_(window), seed_(seed), epoch_(epoch) {
  require(window >= 1, "window must be at least 1");
  std::iota(blocks_.begin(), blocks_.end(), 0);
  if (seed && !blocks_.empty()) Permutation(blocks_.size(), *seed, epoch).apply(blocks_);
  for (const std::uint64_t block : blocks_) {
    const Count count = block_rows[block];
    require(count >= 0 && count <= std::numeric_limits<Count>::max() - rows(),
            "block_rows must not be negative, and must add up to less than 2^63");
    starts_.push_back(rows() + count);
  }
}

Stretch StreamOrder::window_at(Count position) const {
  require(position >= 0 && position < rows(), "position must be under rows()");
  const Count start = position - position % window_;
  return {start, start + std::min(window_, rows() - start)};
}

std::vector<Interval> StreamOrder::blocks_in(Stretch stretch) const {
  require(stretch.start >= 0 && stretch.end <= rows(), "the stretch must lie within rows()");
  std::vector<Interval> intervals;
  for_each_part(starts_, stretch, [&](Count part, Count from, Count to) {
    intervals.push_back({static_cast<Count>(blocks_[part]), from, to});
  });
  return intervals;
}

std::vector<Count> StreamOrder::places_of(Stretch stretch) const {
  const Stretch window = window_at(stretch.start);
  require(stretch.start <= stretch.end && stretch.end <= window.end,
          "the stretch must lie within one window");
  std::vector<Permutation::Word> places(stretch.end - stretch.start);
  std::iota(places.begin(), places.end(), stretch.start - window.start);
  if (seed_) {
    // Any odd factor gives each window a seed of its own.
    const std::uint64_t own = 0xD1B54A32D192ED03 * static_cast<std::uint64_t>(window.start + 1);
    Permutation(window.end - window.start, *seed_ + own, epoch_).apply(places);
  }
  return {places.begin(), places.end()};
}

ExactStreamPlanner::ExactStreamPlanner(std::vector<Stretch> left, const JobShape& shape,
                                       Count needs_rows, Count grad_accum)
    : left_(std::move(left)),
      before_(totals_of(left_)),
      world_size_(shape.world_size),
      batches_(before_.back(), shape, needs_rows, grad_accum) {
  readers_ = world_size_ * shape.num_workers;
}

// Batch j of a rank is number j * W + rank of the job, and its worker is reader (j mod K) * W +
// rank. So the job's batch i belongs to reader i mod (W * K).
Count ExactStreamPlanner::rows_of_first(Count readers, Count steps) const {
  using Wide = std::uint64_t;  // The empty batches that end `predict` may be numbered past 2^63.
  const auto theirs_under = [&](Wide batch) {
    const auto capped = static_cast<Count>(std::min(batch, Wide(steps) * Wide(world_size_)));
    return capped / readers_ * readers + std::min(capped % readers_, readers);
  };
  Count rows = 0;
  Count first = 0;
  for (const auto& [size, count] : batches_.phases()) {
    rows += size * (theirs_under(first + count) - theirs_under(first));
    first += count;
  }
  return rows;
}

Stretch ExactStreamPlanner::unread_of(Count reader, Count steps) const {
  const Count read = rows_of_first(reader + 1, steps) - rows_of_first(reader, steps);
  return {rows_of_first(reader, batches_.steps()) + read,
          rows_of_first(reader + 1, batches_.steps())};
}

void ExactStreamPlanner::append_positions(Stretch of_left, std::vector<Stretch>& out) const {
  for_each_part(before_, of_left, [&](Count part, Count from, Count to) {
    const Count start = left_[part].start;
    if (out.empty() || out.back().end != start + from) out.push_back({start + from});
    out.back().end = start + to;
  });
}

std::vector<Stretch> ExactStreamPlanner::stretches(Count rank, Count worker, Count steps) const {
  require(rank >= 0 && rank < world_size_, "rank must be under world_size");
  require(worker >= 0 && worker < readers_ / world_size_, "worker must be under num_workers");
  require(steps >= 0 && steps <= batches_.steps(), "steps must be at most batches().steps()");
  std::vector<Stretch> positions;
  append_positions(unread_of(worker * world_size_ + rank, steps), positions);
  return positions;
}

std::vector<Stretch> ExactStreamPlanner::left_after(Count steps) const {
  require(steps >= 0 && steps <= batches_.steps(), "steps must be at most batches().steps()");
  std::vector<Stretch> positions;
  for (Count reader = 0; reader < readers_; ++reader)
    append_positions(unread_of(reader, steps), positions);
  append_positions({batches_.rows_after(batches_.steps()), before_.back()}, positions);
  return positions;
}

}  // namespace lockstep
