#include <algorithm>
#include <lockstep/core/ring.hpp>

namespace lockstep {
namespace {

using detail::require;

// Rounding a length up can pass 2^63, but never 2^64.
using Wide = std::uint64_t;

constexpr Wide kAlignedBytes = 32;
constexpr Wide kGlooSegmentBytes = 1 << 20;
constexpr Wide kNcclGrainBytes = 16;
constexpr Count kNcclChunkBytes = 1 << 21;

Wide ceil_div(Wide a, Wide b) { return a / b + (a % b != 0 ? 1 : 0); }
Wide round_up(Wide a, Wide multiple) { return ceil_div(a, multiple) * multiple; }

/// Where chunk c begins, before it is clipped to the buffer.
Wide cut(RingScheme scheme, Wide n, Wide ranks, Wide bytes, Wide c) {
  const Wide each = n / ranks;
  const Wide extra = n % ranks;
  switch (scheme) {
    case RingScheme::balanced: return each * c + extra * c / ranks;  // n * c / ranks
    case RingScheme::aligned:
      return round_up(each * c + ceil_div(extra * c, ranks), kAlignedBytes / bytes);
    case RingScheme::gloo: {
      const Wide segments =
          std::max<Wide>(2, ceil_div(ceil_div(n, kGlooSegmentBytes / bytes), ranks));
      return c * segments * ceil_div(n, segments * ranks);
    }
    case RingScheme::openmpi:
    case RingScheme::baidu: return each * c + std::min(c, extra);
    case RingScheme::nccl: return c * round_up(ceil_div(n, ranks), kNcclGrainBytes / bytes);
    case RingScheme::ceil: return c * ceil_div(n, ranks);
    case RingScheme::truncate: return each * c;
  }
  detail::reject("unknown ring scheme");
}

}  // namespace

RingPartition::RingPartition(RingScheme scheme, Count elements, Count world_size,
                             Count element_bytes)
    : scheme_(scheme),
      elements_(elements),
      world_size_(world_size),
      element_bytes_(element_bytes),
      pass_elements_(elements) {
  require(elements >= 0, "elements must not be negative");
  require(world_size >= 1 && world_size <= kMaxWorldSize, "world_size must be from 1 to 2^20");
  require(element_bytes == 1 || element_bytes == 2 || element_bytes == 4 || element_bytes == 8,
          "element_bytes must be 1, 2, 4 or 8");
  if (scheme == RingScheme::nccl && elements > 0) {
    pass_elements_ = world_size * (kNcclChunkBytes / element_bytes);
    passes_ = static_cast<Count>(ceil_div(elements, pass_elements_));
  }
}

Count RingPartition::boundary(Count elements, Count index) const {
  return static_cast<Count>(
      std::min<Wide>(elements, cut(scheme_, elements, world_size_, element_bytes_, index)));
}

RingChunk RingPartition::chunk(Count index, Count pass) const {
  require(index >= 0 && index < world_size_, "a chunk's index must be under world_size");
  require(pass >= 0 && pass < passes_, "pass must be under passes()");
  const Count base = pass * pass_elements_;
  const Count elements = std::min(pass_elements_, elements_ - base);
  return {base + boundary(elements, index), base + boundary(elements, index + 1)};
}

RingRound RingPartition::round(Count rank, Count index) const {
  require(rank >= 0 && rank < world_size_, "rank must be under world_size");
  require(index >= 0 && index < rounds(), "a round's index must be under rounds()");
  const auto wrap = [&](Count place) { return (place + 3 * world_size_) % world_size_; };

  // A rank always forwards the chunk that it received in the previous round. Schemes differ only in
  // the direction round the ring, and in whether a rank sends its own chunk first.
  const Count way = scheme_ == RingScheme::gloo ? -1 : 1;
  const bool begins_with_own = scheme_ == RingScheme::openmpi || scheme_ == RingScheme::baidu;
  const Count sent = rank - way * (index + (begins_with_own ? 0 : 1));
  return {.to = wrap(rank + way),
          .from = wrap(rank - way),
          .send_chunk = wrap(sent),
          .receive_chunk = wrap(sent - way),
          .adds = index < world_size_ - 1};
}

}  // namespace lockstep
