#pragma once

#include <span>
#include <vector>

#include "sim/layout/run.hpp"
#include "sim/verdict/finding.hpp"

namespace lockstep {

/// Like a Run, but read `times` times, and wide enough to hold the runs of many ranks side by side.
struct Band {
  Count first = 0;
  Count count = 0;
  Count stride = 0;
  Count block = 0;
  Count times = 1;

  static Band of(const Run& run, Count times = 1) {
    return {run.first, run.count, run.stride, run.block, times};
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

  /// Takes in `next` if the two make one band. Returns whether it did.
  bool merge(const Band& next) {
    if (next.stride != stride || next.times != times) return false;
    if (stride == 0) {
      if (next.first != first + count) return false;
      count += next.count;
      return true;
    }
    if (next.first - first != block || block + next.block > stride) return false;
    const Count wider = block + next.block;
    const Count both = count + next.count;
    if (both / wider * block + std::min(both % wider, block) != count) return false;
    count = both;
    block = wider;
    if (block == stride) block = stride = 0;
    return true;
  }
};

/// Appends a band's rows source by source, joining them to the last entry where they continue it.
/// `starts` holds the first row of each source, and then the total.
void append_source_rows(std::vector<SourceRows>& intervals, Band band,
                        std::span<const Count> starts);

}  // namespace lockstep
