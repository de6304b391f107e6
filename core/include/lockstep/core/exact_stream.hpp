// The exact planner for data that is read in order, shard by shard. Every rank gets as many
// batches, no row is padded, and each worker reads one stretch of the epoch's order.
#pragma once

#include <cstdint>
#include <lockstep/core/exact.hpp>
#include <lockstep/core/shape.hpp>
#include <optional>
#include <span>
#include <vector>

namespace lockstep {

/// The positions [start, end) in an epoch's order.
struct Stretch {
  Count start = 0;
  Count end = 0;
  friend bool operator==(const Stretch&, const Stretch&) = default;
};

/// An epoch's order: the blocks are laid end to end in a seeded order, and the rows are then
/// permuted within consecutive windows. It does not depend on the job's shape. Saved states count
/// rows in this order, so it must never change.
class StreamOrder {
 public:
  /// Without a seed, nothing is shuffled. The rows must add up to less than 2^63.
  StreamOrder(std::span<const Count> block_rows, Count window, std::optional<std::uint64_t> seed,
              Count epoch);

  Count rows() const { return starts_.back(); }
  /// The window that holds a position.
  Stretch window_at(Count position) const;
  /// The rows that lie in a stretch before its windows are permuted. Each source is a block.
  std::vector<Interval> blocks_in(Stretch stretch) const;
  /// For each position of a stretch within one window, the place of its row among the window's.
  std::vector<Count> places_of(Stretch stretch) const;

 private:
  std::vector<std::uint64_t> blocks_;
  std::vector<Count> starts_;
  Count window_;
  std::optional<std::uint64_t> seed_;
  Count epoch_;
};

/// Batch sizes are those of ExactPlanner. A rank's batch j is read by its worker j mod K, which
/// takes consecutive positions of what is left.
class ExactStreamPlanner {
 public:
  /// `left` is what the pass has not yet read, ascending and disjoint: at first, all of the order.
  ExactStreamPlanner(std::vector<Stretch> left, const JobShape& shape, Count needs_rows = 1,
                     Count grad_accum = 1);

  const ExactPlanner& batches() const { return batches_; }
  /// What a worker has still to read once every rank has taken `steps` batches.
  std::vector<Stretch> stretches(Count rank, Count worker, Count steps = 0) const;
  /// What the whole job has then not read. A job of any other shape resumes by planning this.
  std::vector<Stretch> left_after(Count steps) const;

 private:
  /// The rows of readers [0, readers) in the first `steps` batches of every rank.
  Count rows_of_first(Count readers, Count steps) const;
  Stretch unread_of(Count reader, Count steps) const;
  void append_positions(Stretch of_left, std::vector<Stretch>& out) const;

  std::vector<Stretch> left_;
  std::vector<Count> before_;  ///< The rows that are left before each of `left_`, and then all.
  Count world_size_;
  Count readers_ = 0;
  ExactPlanner batches_;
};

}  // namespace lockstep
