// Rows are numbered through all the sources, laid end to end.
#pragma once

#include <algorithm>
#include <lockstep/core/shape.hpp>
#include <span>

namespace lockstep::inline model {

/// `count` rows from `first`: consecutive if `stride` is 0, else `block` out of every `stride`.
struct Run {
  Count first = 0;
  Count count = 0;
  Count stride = 0;
  Count block = 0;

  static Run range(Count first, Count count) { return {first, count}; }

  static Run strided(Count first, Count count, Count block, Count stride) {
    return block == stride ? range(first, count) : Run{first, count, stride, block};
  }

  Count row(Count index) const {
    return first + (stride == 0 ? index : index / block * stride + index % block);
  }

  /// How many of its rows lie under `bound`.
  Count rows_below(Count bound) const {
    const Count span = std::max<Count>(bound - first, 0);
    return std::min(count,
                    stride == 0 ? span : span / stride * block + std::min(span % stride, block));
  }

  /// Calls visit(run) with its rows from index `from` up to `to`, as at most two runs.
  template <class Visit>
  void slice(Count from, Count to, Visit&& visit) const {
    if (from < to && stride != 0 && from % block != 0) {
      const Count head = std::min(to - from, block - from % block);
      visit(range(row(from), head));
      from += head;
    }
    if (from < to) visit(Run{row(from), to - from, stride, block});
  }
};

/// `starts` holds the first row of each source.
inline Run run_of(const Interval& rows, std::span<const Count> starts) {
  return Run::range(starts[rows.source] + rows.start, rows.end - rows.start);
}

}  // namespace lockstep::inline model
