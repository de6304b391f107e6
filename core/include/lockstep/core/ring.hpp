// How a ring all-reduce cuts its buffer into chunks, and which chunk moves in which round.
#pragma once

#include <lockstep/core/shape.hpp>

namespace lockstep {

enum class RingScheme { balanced, aligned, gloo, openmpi, nccl, baidu, ceil, truncate };

/// The elements [start, end).
struct RingChunk {
  Count start = 0;
  Count end = 0;

  friend bool operator==(const RingChunk&, const RingChunk&) = default;
};

/// What one rank does in one round.
struct RingRound {
  Count to = 0;
  Count from = 0;
  Count send_chunk = 0;
  Count receive_chunk = 0;
  bool adds = false;  ///< Reduce-scatter adds what it receives; all-gather overwrites with it.
};

/// `balanced` chunks tile the buffer and differ by at most one element. `truncate` is a known
/// defect: it leaves the last elements % world_size in no chunk.
class RingPartition {
 public:
  /// `element_bytes` is 1, 2, 4 or 8.
  RingPartition(RingScheme scheme, Count elements, Count world_size, Count element_bytes = 4);

  /// The number of all-reduces needed. Only `nccl` splits a long buffer into more than one.
  Count passes() const { return passes_; }

  /// Chunk `index` of the world_size chunks of a pass, in buffer order.
  RingChunk chunk(Count index, Count pass = 0) const;

  /// Rounds in a pass: world_size - 1 of reduce-scatter, then as many of all-gather.
  Count rounds() const { return 2 * (world_size_ - 1); }

  RingRound round(Count rank, Count index) const;

 private:
  Count boundary(Count elements, Count index) const;

  RingScheme scheme_;
  Count elements_;
  Count world_size_;
  Count element_bytes_;
  Count pass_elements_;
  Count passes_ = 1;
};

}  // namespace lockstep
