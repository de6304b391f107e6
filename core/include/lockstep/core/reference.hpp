// The reference planner: equal batch counts (except in `predict`), at most one short batch a rank.
#pragma once

#include <algorithm>
#include <lockstep/core/shape.hpp>
#include <span>
#include <utility>
#include <vector>

namespace lockstep {
namespace detail {

/// A count split round-robin: every reader gets `each`, and the first `extra` get one more.
struct RoundRobin {
  Count each = 0;
  Count extra = 0;

  static RoundRobin of(Count items, Count readers) { return {items / readers, items % readers}; }
  Count held_by(Count reader) const { return each + (reader < extra ? 1 : 0); }
  Count held_before(Count reader) const { return each * reader + std::min(reader, extra); }
};

/// Calls visit(source, start, size) with one reader's share of each source. The round-robin carries
/// on from one source into the next, so the readers' totals are at most one row apart.
template <class Visit>
void for_each_share(std::span<const Count> rows, Count reader, Count readers, Visit&& visit) {
  Count source = 0;
  Count rows_so_far = 0;
  RoundRobin before;
  for (const Count size : rows) {
    rows_so_far += size;
    const RoundRobin after = RoundRobin::of(rows_so_far, readers);
    visit(source++, after.held_before(reader) - before.held_before(reader),
          after.held_by(reader) - before.held_by(reader));
    before = after;
  }
}

/// Sums the sources' rows. Throws if a count is negative or the sum reaches 2^63.
Count total_rows(std::span<const Count> rows);

}  // namespace detail

/// Plans one pass. It keeps its own copy of `rows`, the size of each source.
class ReferencePlanner {
 public:
  /// Throws if drop_threshold(shape) exceeds the batch size.
  ReferencePlanner(std::span<const Count> rows, const JobShape& shape);

  /// The number of rows that a rank reads, in batches of `batch_size`.
  Count rank_rows(Count rank) const {
    detail::require(rank >= 0 && rank < shape_.world_size, "rank must be under world_size");
    return kept_.held_by(rank);
  }

  /// One worker's intervals in reading order, in time proportional to the sources alone.
  std::vector<Interval> worker_intervals(Count rank, Count worker) const;

  /// Calls visit(worker, interval) for all of a rank's intervals, in order of source.
  template <class Visit>
  void for_each_interval(Count rank, Visit&& visit) const;

  /// The whole job: rank -> worker -> intervals.
  std::vector<std::vector<std::vector<Interval>>> job_intervals() const;

 private:
  /// Calls visit(share, before) for each share that the rank keeps, with the rank's rows before it.
  template <class Visit>
  void for_each_kept_share(Count rank, Visit&& visit) const;

  /// Splits a rank's rows into whole rounds (one batch from each worker) and the rows left over.
  detail::RoundRobin in_rounds(Count rows) const {
    return detail::RoundRobin::of(rows, shape_.batch_size * shape_.num_workers);
  }

  std::vector<Count> rows_;
  JobShape shape_;
  detail::RoundRobin kept_;
};

/// Returns share `index` of `shares`, for a reader outside the job. The shares hold every row once.
std::vector<Interval> even_share(std::span<const Count> rows, Count index, Count shares);

template <class Visit>
void ReferencePlanner::for_each_kept_share(Count rank, Visit&& visit) const {
  const Count quota = rank_rows(rank);
  Count taken = 0;
  detail::for_each_share(rows_, rank, shape_.world_size,
                         [&](Count source, Count start, Count share) {
                           const Count size = std::min(share, quota - taken);
                           if (size > 0) visit(Interval{source, start, start + size}, taken);
                           taken += size;
                         });
}

template <class Visit>
void ReferencePlanner::for_each_interval(Count rank, Visit&& visit) const {
  if (shape_.num_workers == 1)
    return for_each_kept_share(rank, [&](Interval share, Count) { visit(Count{0}, share); });
  const Count batch = shape_.batch_size;
  detail::RoundRobin to;
  for_each_kept_share(rank, [&](Interval share, Count before) {
    const detail::RoundRobin from =
        std::exchange(to, in_rounds(before + (share.end - share.start)));
    // Row p of the rank counts towards worker (p / batch) % workers. That fixes how many rows each
    // worker gets from the share; it gets them as one interval.
    const Count whole_rounds = (to.each - from.each) * batch;
    const Count first_worker = whole_rounds == 0 && from.extra >= batch ? from.extra / batch : 0;
    Count had = from.extra - first_worker * batch;
    Count has = to.extra - first_worker * batch;
    for (Count worker = first_worker, start = share.start; start < share.end; ++worker) {
      const Count old_rows = std::min(had, batch);
      const Count new_rows = std::min(has, batch);
      had -= old_rows;
      has -= new_rows;
      const Count size = whole_rounds + (new_rows - old_rows);
      if (size > 0) visit(worker, Interval{share.source, start, start + size});
      start += size;
    }
  });
}

}  // namespace lockstep
