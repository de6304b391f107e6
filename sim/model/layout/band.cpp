#include "sim/model/layout/band.hpp"

#include "sim/base/budget.hpp"

namespace lockstep::inline model {
namespace {

void append(std::vector<SourceRows>& intervals, const SourceRows& rows) {
  if (!intervals.empty() && rows.stride == 0) {
    SourceRows& last = intervals.back();
    if (last.stride == 0 && last.source == rows.source && last.end == rows.start) {
      last.end = rows.end;
      return;
    }
  }
  Budget::hold<SourceRows>(intervals.size());
  intervals.push_back(rows);
}

}  // namespace

void append_source_rows(std::vector<SourceRows>& intervals, Band band,
                        std::span<const Count> starts) {
  const Count block = band.stride == 0 ? band.count : band.block;
  for (Count index = 0; index < band.count;) {
    const Count first = band.row(index);
    const Count source = std::ranges::upper_bound(starts, first) - starts.begin() - 1;
    Count count = band.rows_below(starts[source + 1]) - index;
    // If a source boundary splits a block, the rest of that block is a separate interval.
    if (index % block != 0) count = std::min(count, block - index % block);

    SourceRows rows{source, first - starts[source],
                    band.row(index + count - 1) + 1 - starts[source]};
    if (count > block) {
      rows.block = block;
      rows.stride = band.stride;
    }
    append(intervals, rows);
    index += count;
  }
}

}  // namespace lockstep::inline model
