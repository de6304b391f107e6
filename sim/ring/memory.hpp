// Holds the buffers of all ranks, moves data between them, and verifies each call's result.
#pragma once

#include <optional>

#include "sim/ring/buffer.hpp"
#include "sim/ring/protocol.hpp"

namespace lockstep::ring {

class Memory {
 public:
  /// Elements before `first_element` belong to passes that are not simulated.
  Memory(const RingProtocol& protocol, Count first_element);

  /// Puts the rank's input to a call in its buffer.
  void load(Count rank, Count call);

  /// Adds or copies into the rank's `range` what the peer holds `shift` elements further on.
  void transfer(Count rank, RingChunk range, Count peer, Count shift, bool adds);

  /// Checks that each element of the rank's buffer holds the call's sum over all ranks.
  void verify(Count rank, Count call);

  /// Adds ring-wrong-sum for the earliest call that ended wrong, if any did.
  void report(Judgement& judgement);

 private:
  const Ring& ring_;
  Count world_size_;
  Count first_element_;
  std::vector<std::int32_t> places_;
  std::vector<Buffer> buffers_;
  std::vector<Span> spans_;

  std::optional<Finding> wrong_;  // The finding for the first of wrong_ranks_.
  std::vector<Count> wrong_ranks_;
};

}  // namespace lockstep::ring
