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
  bool equal_steps = false;  ///< The ranks agree, though on what may depend on the order.

  /// So many of every rank's first batches are full, and none has fewer rows than `smallest_batch`.
  Count full_batches = kMaxCount;
  Count smallest_batch = kMaxCount;

  Count most_unread = 0;  ///< If no step limit cuts the pass.
  Count most_repeated = 0;
  bool length_is_true = false;  ///< The loader declares whatever it yields.
};

/// What so many sources can add up to.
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

/// Builds the envelope of a loader whose readers each batch their own rows, and read no row twice.
class BoundsBuilder {
 public:
  /// Each reader drops a last batch under `threshold`. Its rows are a multiple of `divisor`.
  BoundsBuilder(Count batch, Count threshold, Count divisor);

  /// `all` bounds the rows of the rank, which is tighter than the sum over its readers.
  void add_rank(std::span<const RowRange> readers, RowRange all);

  /// A rank whose reader w is dealt hands[w] whole sources.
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
