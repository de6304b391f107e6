// What remains of a pass after a checkpoint. Plan `Remainder::rows()` on any shape, then translate.
#pragma once

#include <algorithm>
#include <cstddef>
#include <lockstep/core/shape.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lockstep {

/// The interval that began at row `start` of a source was consumed up to and including row `last`.
/// `source` is an index, because two sources may have the same name.
struct CheckpointKey {
  Count source = 0;
  Count start = 0;
  Count last = 0;

  friend bool operator==(const CheckpointKey&, const CheckpointKey&) = default;
};

class Remainder {
 public:
  /// Keys may come in any order. If two have the same start, the larger `last` wins. Throws if a
  /// key lies outside its source.
  Remainder(std::span<const Count> rows, std::span<const CheckpointKey> keys);

  /// How many rows remain in each source.
  std::span<const Count> rows() const& { return rows_; }

  /// The rows that remain, ascending.
  std::span<const Interval> intervals() const& { return intervals_; }

  /// A temporary Remainder gives copies, because a view of it would dangle.
  std::vector<Count> rows() const&& { return rows_; }
  std::vector<Interval> intervals() const&& { return intervals_; }

  /// Calls visit(interval) with the real rows of `planned`, where position x of a source stands for
  /// its x-th remaining row.
  template <class Visit>
  void translate(const Interval& planned, Visit&& visit) const;

 private:
  std::size_t locate(const Interval& planned) const;

  std::vector<Count> rows_;
  std::vector<Interval> intervals_;
  std::vector<Count> positions_;             // Remaining rows of its source before each interval.
  std::vector<std::size_t> first_interval_;  // Each source's first interval, then the end.
};

struct ImportedCheckpoint {
  std::vector<CheckpointKey> keys;
  std::vector<std::string> unmatched;  ///< Entries that name no source, or no start.
};

/// Reads a TorchEasyRec state, which maps "name:start" to the last row consumed. Throws if an entry
/// names more than one source, since nothing tells which was meant.
ImportedCheckpoint import_checkpoint(std::span<const std::string> source_names,
                                     std::span<const std::pair<std::string, Count>> state);

template <class Visit>
void Remainder::translate(const Interval& planned, Visit&& visit) const {
  Count position = planned.start;
  for (std::size_t i = locate(planned); position < planned.end; ++i) {
    const Count start = intervals_[i].start + (position - positions_[i]);
    const Count size = std::min(intervals_[i].end - start, planned.end - position);
    visit(Interval{planned.source, start, start + size});
    position += size;
  }
}

}  // namespace lockstep
