#include <limits>
#include <lockstep/core/reference.hpp>
#include <stdexcept>

namespace lockstep {

using detail::require;
using detail::RoundRobin;

void detail::reject(const char* reason) { throw std::invalid_argument(reason); }

Count detail::total_rows(std::span<const Count> rows) {
  Count total = 0;
  for (const Count size : rows) {
    require(size >= 0, "a source cannot have a negative number of rows");
    require(size <= std::numeric_limits<Count>::max() - total,
            "the rows in all must be under 2^63");
    total += size;
  }
  return total;
}

ReferencePlanner::ReferencePlanner(std::span<const Count> rows, const JobShape& shape)
    : rows_(rows.begin(), rows.end()), shape_(shape) {
  detail::validate(shape);
  const Count threshold = drop_threshold(shape);
  require(threshold <= shape.batch_size, "min_batch_size exceeds batch_size");
  kept_ = RoundRobin::of(detail::total_rows(rows), shape.world_size);
  if (shape.mode == Mode::predict) return;

  // The rank with the fewest rows decides what all drop. If its rows fill whole batches, another
  // rank's one extra row would be an extra batch.
  const Count short_batch = kept_.each % shape.batch_size;
  if (short_batch == 0 || short_batch < threshold) kept_ = {kept_.each - short_batch, 0};
}

std::vector<Interval> ReferencePlanner::worker_intervals(Count rank, Count worker) const {
  require(worker >= 0 && worker < shape_.num_workers, "worker must be under num_workers");
  const Count batch = shape_.batch_size;
  std::vector<Interval> intervals;
  for_each_kept_share(rank, [&](Interval share, Count before) {
    const RoundRobin from = in_rounds(before);
    const RoundRobin to = in_rounds(before + (share.end - share.start));
    const auto start_of = [&](Count reader) {
      const auto held_before = [&](RoundRobin rounds) {
        return rounds.each * reader * batch + std::min(rounds.extra, reader * batch);
      };
      return share.start + (held_before(to) - held_before(from));
    };
    const Interval interval{share.source, start_of(worker), start_of(worker + 1)};
    if (interval.start < interval.end) intervals.push_back(interval);
  });
  return intervals;
}

std::vector<std::vector<std::vector<Interval>>> ReferencePlanner::job_intervals() const {
  std::vector<std::vector<std::vector<Interval>>> job;
  for (Count rank = 0; rank < shape_.world_size; ++rank) {
    auto& workers = job.emplace_back(shape_.num_workers);
    for_each_interval(rank, [&](Count worker, Interval rows) { workers[worker].push_back(rows); });
  }
  return job;
}

std::vector<Interval> even_share(std::span<const Count> rows, Count index, Count shares) {
  require(index >= 0 && index < shares, "index must be under the number of shares");
  detail::total_rows(rows);
  std::vector<Interval> intervals;
  detail::for_each_share(rows, index, shares, [&](Count source, Count start, Count size) {
    if (size > 0) intervals.push_back({source, start, start + size});
  });
  return intervals;
}

}  // namespace lockstep
