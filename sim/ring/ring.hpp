// The verdict on a ring all-reduce.
#pragma once

#include <lockstep/core/ring.hpp>

#include "sim/scenario/scenario.hpp"
#include "sim/verdict/judgement.hpp"

namespace lockstep {

/// A ring scenario that is known to be valid.
class Ring {
 public:
  /// Throws an InputError that names the key at fault.
  explicit Ring(Scenario scenario);

  const Scenario& scenario() const { return scenario_; }
  Count elements(Count rank) const { return scenario_.elements->of(rank); }

  /// How a rank cuts the buffer, given the length that it believes in.
  RingPartition partition(Count rank) const {
    return {scenario_.scheme, elements(rank), scenario_.world_size, scenario_.element_bytes};
  }

 private:
  Scenario scenario_;
};

struct RingResult {
  Judgement judgement;
  Outcome outcome = Outcome::completed;

  /// Rank 0's, in buffer order.
  std::vector<RingChunk> chunks;
};

RingResult check_ring(const Ring& ring, const Policy& policy = {});

}  // namespace lockstep
