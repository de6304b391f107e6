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

  /// Returns how a rank splits its buffer into chunks, going by its own element count.
  RingPartition partition(Count rank) const {
    return {scenario_.scheme, elements(rank), scenario_.world_size, scenario_.element_bytes};
  }

 private:
  Scenario scenario_;
};

/// Simulates the most adverse event orders, and one drawn from the scenario's seed.
RingResult check_ring(const Ring& ring, const Policy& policy = {});

/// Checks a custom protocol. Given `order`, the verdict covers only the one order drawn from it.
RingResult check_ring(const RingProtocol& protocol, const Policy& policy = {},
                      Choices* order = nullptr);

}  // namespace lockstep::ring
