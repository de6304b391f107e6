#pragma once

#include <span>
#include <vector>

#include "sim/model/layout/run.hpp"

namespace lockstep::inline model {

/// A Run that is read `times` times. Its block may hold the blocks of many ranks side by side.
struct Band : Run {
  Count times = 1;

  /// Extends this band with `next` if the two form one band. Returns whether it did.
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

/// Rows [start, end) of a source; or, with a stride, the first `block` of every `stride` of them.
struct SourceRows {
  Count source = 0;
  Count start = 0;
  Count end = 0;
  Count block = 0;
  Count stride = 0;

  friend bool operator==(const SourceRows&, const SourceRows&) = default;
};

/// Appends a band's rows source by source, joining them to the last entry where they continue it.
/// `starts` holds the first row of each source, and then the total.
void append_source_rows(std::vector<SourceRows>& intervals, Band band,
                        std::span<const Count> starts);

}  // namespace lockstep::inline model
