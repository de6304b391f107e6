// Bounds on a pass that hold for every order of its sources.
#pragma once

#include <span>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace lockstep::inline model {

struct ShuffleBounds {
  /// The order changes no count. The other fields then mean nothing.
  bool same_in_every_order = false;

  Count fewest_batches = kMaxCount;
  Count most_batches = 0;
  bool equal_steps = false;  ///< The ranks' batch counts are equal in every order.

  /// Every rank's first `full_batches` batches are full, and no batch is under `smallest_batch`.
  Count full_batches = kMaxCount;
  Count smallest_batch = kMaxCount;

  Count most_unread = 0;  ///< This assumes that no batch limit cuts the pass.
  Count most_repeated = 0;
  bool length_is_true = false;  ///< len(loader) equals the batches that it yields.
};

/// Gives the least and the most rows that a number of sources can add up to.
class SourceSums {
 public:
  explicit SourceSums(std::span<const Count> rows);

  Count least(Count sources) const { return ascending_[sources]; }
  Count most(Count sources) const {
    return ascending_.back() - ascending_[ascending_.size() - 1 - sources];
  }

  /// Every sum is a multiple of this.
  Count divisor() const { return divisor_; }

 private:
  std::vector<Count> ascending_;
  Count divisor_ = 0;
};

struct RowRange {
  Count least = 0;
  Count most = 0;
};

/// Builds the shuffle bounds of a loader whose readers batch their own rows and repeat none.
class BoundsBuilder {
 public:
  /// Each reader drops a last batch under `threshold`. Its rows are a multiple of `divisor`.
  BoundsBuilder(Count batch, Count threshold, Count divisor);

  /// `all` bounds the rows of the rank, which is tighter than the sum over its readers.
  void add_rank(std::span<const RowRange> readers, RowRange all);

  /// Adds a rank whose reader w is assigned shard_counts[w] whole sources.
  void add_rank(std::span<const Count> shard_counts, const SourceSums& sums);

  ShuffleBounds shuffle_bounds;

 private:
  Count batches(Count rows) const;

  Count batch_;
  Count threshold_;
  Count grain_;  // Every short batch is a multiple of this.
  std::vector<RowRange> readers_;
};

}  // namespace lockstep::inline model
