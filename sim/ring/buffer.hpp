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

  std::size_t spans() const { return before_.size() + after_.size(); }

 private:
  void split_at(Count element);
  void append(Span span);

  // The two stacks meet at the last write. The next write is usually near, so few spans move.
  std::vector<Span> before_;
  std::vector<Span> after_;
};

}  // namespace lockstep::ring
