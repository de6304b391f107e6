#pragma once

#include "sim/check/overlay.hpp"
#include "sim/layout/stream.hpp"

namespace lockstep {

struct RowCounts {
  Count reads = 0;
  Count unread = 0;
  Count repeated = 0;
  Count max_reads = 0;
  Count first_unread = kMaxCount;
  Count first_repeated = kMaxCount;
};

/// Gathers the rows that are read. Each track has a frontier that grows while runs follow on from
/// it, so only what arrives out of order is ever stored or sorted.
class Coverage {
 public:
  void clear() {
    for (Range& frontier : ranges_) frontier.end = frontier.first;
    strided_.clear();
    stored_.clear();
    compacted_size_ = 0;
  }

  void add(const Run& run, Count times = 1) {
    if (times != 1 || !extend(ranges_, run)) add_apart(run, times);
  }

  /// The stream's rows at positions [from, to).
  void add(const Stream& stream, Count from, Count to) {
    if (from != 0 || to != stream.lap) return add_part(stream, from, to);
    // A copy, which the stores below cannot be taken to change.
    std::span<Range> frontiers = ranges_;
    for (const Run& run : stream.runs) {
      if (extend(frontiers, run)) continue;
      add_apart(run, 1);
      frontiers = ranges_;
    }
  }

  /// Adds rows without trying a frontier.
  void store(const Band& band);

  /// All that was added, merged as far as it goes. More may be added afterwards.
  std::span<const Band> bands();

  /// How the bands cover rows [0, total).
  RowCounts count(Count total, Budget& budget);

 private:
  struct Range {
    Count first = 0;
    Count end = 0;
  };

  static bool extend(std::span<Range> frontiers, const Run& run) {
    if (run.stride != 0 || run.track >= frontiers.size()) return false;
    Range& frontier = frontiers[run.track];
    if (frontier.end != run.first) {
      if (frontier.first != frontier.end) return false;
      frontier.first = run.first;
    }
    frontier.end = run.first + run.count;
    return true;
  }

  RowCounts count_bands(Count total, Budget& budget);
  void add_part(const Stream& stream, Count from, Count to);
  void add_apart(const Run& run, Count times);

  std::vector<Range> ranges_;
  std::vector<Band> strided_;
  std::vector<Band> stored_;
  std::size_t compacted_size_ = 0;
};

}  // namespace lockstep
