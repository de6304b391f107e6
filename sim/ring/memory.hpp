// The buffers of all ranks: moves data between them, and checks what each ends a call with.
#pragma once

#include <optional>

#include "sim/ring/buffer.hpp"
#include "sim/ring/protocol.hpp"

namespace lockstep::ring {

class Memory {
 public:
  /// Elements before `first_element` belong to passes that are not played.
  Memory(const RingProtocol& protocol, Count first_element);

  /// Puts the rank's input to a call in its buffer.
  void load(Count rank, Count call);

  /// Brings into `range` what the peer now holds `shift` elements further on.
  void transfer(Count rank, RingChunk range, Count peer, Count shift, bool adds);

  /// Holds the rank's buffer to the whole sum of a call.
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

  std::optional<Finding> wrong_;  // About the first of wrong_ranks_.
  std::vector<Count> wrong_ranks_;
};

}  // namespace lockstep::ring
