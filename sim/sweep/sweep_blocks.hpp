// A sweep as blocks of neighbouring points. A block's part is its tally, after its points if they
// are wanted one by one.
#pragma once

#include "sim/sweep/sweep.hpp"

namespace lockstep {

extern const WorkKind kSweepWork;

/// It refers to the grid, and its workers refer to it.
class SweepBlocks {
 public:
  SweepBlocks(const Grid& grid, const Method& method, bool lists_points);

  Count count() const { return ceil_div(grid_.points(), block_points_); }
  BlockWorker worker() const;
  void merge(Count block, std::string_view part, Tally& tally, const PointVisitor& visit) const;

  /// For kSweepWork in another process.
  std::string brief() const;

 private:
  Count points_in(Count block) const {
    return std::min(block_points_, grid_.points() - block * block_points_);
  }

  const Grid& grid_;
  Method method_;
  bool lists_points_;
  Count block_points_;
};

}  // namespace lockstep
