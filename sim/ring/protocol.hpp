// What each rank of a ring does. Override a part to see whether check_ring catches the change.
#pragma once

#include "sim/ring/ring.hpp"

namespace lockstep::ring {

/// Overrides must be pure functions that return only ranks and chunks below world_size. When the
/// budget is short, only a buffer's last passes and a chunk's first and last tiles are checked.
class RingProtocol {
 public:
  /// The ring must outlive this.
  explicit RingProtocol(const Ring& ring);
  explicit RingProtocol(Ring&&) = delete;
  virtual ~RingProtocol() = default;

  const Ring& ring() const { return ring_; }
  Count world_size() const { return ring_.scenario().world_size; }
  Count rounds() const { return partitions_.front().rounds(); }
  Count passes(Count rank) const { return partition(rank).passes(); }

  virtual RingChunk chunk(Count rank, Count index, Count pass) const {
    return partition(rank).chunk(index, pass);
  }

  virtual RingRound round(Count rank, Count index) const {
    return partition(rank).round(rank, index);
  }

  /// One of the ceil(size / tile) tiles of a chunk. The last is narrowed to what remains.
  virtual RingChunk tile(RingChunk whole, Count index) const;

  /// Whether a rank signals in a round in which it has no elements to offer.
  virtual bool signals_empty_chunks() const { return true; }

  virtual bool has_closing_barrier() const { return true; }

 private:
  const RingPartition& partition(Count rank) const {
    return partitions_[partitions_.size() == 1 ? 0 : rank];
  }

  const Ring& ring_;
  std::vector<RingPartition> partitions_;
};

}  // namespace lockstep::ring
