#include "sim/ring/protocol.hpp"

#include <algorithm>
#include <iterator>

namespace lockstep::ring {

RingProtocol::RingProtocol(const Ring& ring) : ring_(ring) {
  const Count listed = std::ssize(ring.scenario().elements->values);
  partitions_.reserve(listed);
  for (Count rank = 0; rank < listed; ++rank) partitions_.push_back(ring.partition(rank));
}

RingChunk RingProtocol::tile(RingChunk whole, Count index) const {
  const Count width = ring_.scenario().tile;
  const Count start = whole.start + index * width;
  return {start, start + std::min(width, whole.end - start)};
}

}  // namespace lockstep::ring
