#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/base/budget.hpp"
#include "sim/model/layout/batch_pattern.hpp"
#include "sim/model/layout/reads.hpp"
#include "sim/model/layout/run.hpp"

namespace lockstep::inline model {

/// The rows that one reader goes through, in order.
struct Stream {
  std::vector<Run> runs;

  /// The first `lanes` runs are interleaved row by row, and the rest follow in order. The lanes'
  /// lengths must differ by at most one, with the longer ones first.
  std::size_t lanes = 0;

  /// The rows in all the runs.
  Count lap = 0;

  /// If this is set, the reader yields exactly this many rows, starting over when it runs out.
  std::optional<Count> cycled_to;

  // cut() sets these three to what the stream delivers.
  Count length = 0;
  BatchPattern pattern;

  std::size_t max_runs = 0;

  Count batches() const { return pattern.batches(); }

  void clear() {
    runs.clear();
    lanes = lap = 0;
    cycled_to.reset();
  }

  void add(const Run& run) {
    if (run.count == 0) return;
    if (runs.size() == runs.capacity()) [[unlikely]]
      grow();
    if (runs.size() == runs.capacity())
      __builtin_unreachable();  // Spares push_back its own slow path.
    runs.push_back(run);
    lap += run.count;
  }

  [[gnu::noinline]] void grow() {
    if (runs.size() >= max_runs) throw OverBudget(Limit::size);
    runs.reserve(std::max<std::size_t>(1, 2 * runs.size()));
  }

  const Stream& cut(Count batch, Count threshold) {
    const Count rows = cycled_to.value_or(lap);
    const Count rest = rows % batch;
    const Count kept = rest < threshold ? 0 : rest;
    pattern = {rows / batch, kept > 0 ? 1 : 0, kept, rows / batch};
    length = rows - rest + kept;
    return *this;
  }

  /// Batches each lap on its own, and goes round until it has `count` batches.
  void cut_laps(Count batch, Count count) {
    pattern = {lap > 0 ? count : 0};
    if (lap % batch != 0) {
      const Count laps = count / (lap / batch + 1);
      pattern = {count - laps, laps, lap % batch, lap / batch};
    }
    multiply_reads(count, batch);
    cycled_to = length = pattern.rows(batch);
  }

  /// Calls visit(run, times) with the rows at positions [from, to). Whole laps come as one visit
  /// for each run, `times` being the laps. Other rows come in reading order, except within lanes.
  template <class Visit>
  void for_each_run(Count from, Count to, Visit&& visit) const {
    if (from >= to) return;
    if (from == 0 && to == lap) {
      for (const Run& run : runs) visit(run, Count{1});
      return;
    }
    const auto once = [&](const Run& run) { visit(run, Count{1}); };
    Count rows = to - from;
    if (const Count start = from % lap; start != 0) {
      const Count head = std::min(rows, lap - start);
      slice_lap(start, start + head, once);
      rows -= head;
    }
    if (rows >= lap) {
      for (const Run& run : runs) visit(run, rows / lap);
    }
    slice_lap(0, rows % lap, once);
  }

  /// Calls visit(run) with the rows at positions [from, to) of one lap.
  template <class Visit>
  void slice_lap(Count from, Count to, Visit&& visit) const {
    const auto lane_count = static_cast<Count>(lanes);
    Count position = 0;
    for (Count lane = 0; lane < lane_count; ++lane) {
      const Run& run = runs[lane];
      run.slice(round_robin_share(from, lane, lane_count),
                std::min(run.count, round_robin_share(to, lane, lane_count)), visit);
      position += run.count;
    }
    for (std::size_t i = lanes; i < runs.size() && position < to; ++i) {
      const Run& run = runs[i];
      run.slice(std::max<Count>(from - position, 0), std::min(run.count, to - position), visit);
      position += run.count;
    }
  }
};

}  // namespace lockstep::inline model
