// The verdict on a ring all-reduce.
#pragma once

#include <lockstep/core/ring.hpp>

#include "sim/base/choices.hpp"
#include "sim/model/scenario/scenario.hpp"
#include "sim/ring/result.hpp"

namespace lockstep::ring {

class RingProtocol;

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

/// Plays the most adverse orders and one drawn from the scenario's seed.
RingResult check_ring(const Ring& ring, const Policy& policy = {});

/// Likewise for a protocol of the caller's. Given `order`, it plays only the order drawn from that,
/// and the verdict speaks for no other.
RingResult check_ring(const RingProtocol& protocol, const Policy& policy = {},
                      Choices* order = nullptr);

}  // namespace lockstep::ring
