// Ways of dealing rows that several loaders share.
#pragma once

#include "sim/strategies/strategy.hpp"

namespace lockstep {

/// A rank's part of rows [0, rows) when they are dealt to the ranks `block` at a time.
inline Run dealt_blocks(Count rows, Count block, Count rank, Count ranks) {
  const Count round = block * ranks;
  const Count count =
      rows / round * block + std::clamp<Count>(rows % round - rank * block, 0, block);
  return Run::strided(rank * block, count, block, round);
}

/// Adds the rows (first + j * stride) mod total, for j under `count`: how samplers pad.
inline void add_wrapping(Stream& stream, Count first, Count stride, Count count, Count total) {
  for (Count track = 0; count > 0; track = 1) {
    first %= total;
    const Count rows = std::min(count, ceil_div(total - first, stride));
    stream.add(Run::strided(first, rows, 1, stride, track));
    first = (stride - (total - first) % stride) % stride;
    count -= rows;
  }
}

/// Deals the sources first, first + step, ... under `end` to a rank's workers in turn.
inline void deal_sources(const Pass& pass, RankLayout& layout, Count first, Count end, Count step) {
  std::size_t worker = 0;
  for (Count source = first; source < end; source += step) {
    layout.streams[worker].add(pass.whole_source(source));
    if (++worker == layout.streams.size()) worker = 0;
  }
}

}  // namespace lockstep
