// A rank's buffer as spans of equal sums, so that its size does not depend on the element count.
#pragma once

#include <lockstep/core/ring.hpp>
#include <vector>

#include "sim/ring/sum.hpp"

namespace lockstep::ring {

/// A span starts where the previous span ends.
struct Span {
  Count end = 0;
  Sum sum;
};

class Buffer {
 public:
  void fill(Count elements, Sum sum);

  /// Replaces `out` with the spans of a range, which must lie inside the buffer and not be empty.
  void read(RingChunk range, std::vector<Span>& out) const;

  /// Adds `sum` to each element of a valid range, or overwrites them if `adds` is false.
  void write(RingChunk range, Sum sum, bool adds, Count world_size);

  std::size_t spans() const { return spans_.size() - (after_ - before_); }

 private:
  void split_at(Count element);
  void append(Span span);

  // The spans are [0, before_) and those from after_ on, with a gap between them at the last write.
  // The next write is usually near, so few spans move.
  std::vector<Span> spans_;
  std::size_t before_ = 0;
  std::size_t after_ = 0;
};

}  // namespace lockstep::ring
