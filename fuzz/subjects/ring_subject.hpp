#pragma once

#include <memory>
#include <string_view>

#include "fuzz/oracles/oracle.hpp"
#include "fuzz/subjects/outside_planner.hpp"
#include "sim/ring/ring.hpp"

namespace lockstep::fuzz {

/// A ring subject receives exactly these keys.
inline constexpr KeySet kRingSubjectKeys{Key::elements, Key::world_size, Key::element_bytes};

/// Simulates the ring with the chunks of a subject's answer. Throws an InputError if it has none.
ring::RingResult play_chunks(const ring::Ring& ring, std::string_view answer);

/// Holds a user's ring partitioner to the sum that every rank must end with.
class RingSubjectOracle final : public Oracle {
 public:
  explicit RingSubjectOracle(std::unique_ptr<OutsidePlanner> planner)
      : planner_(std::move(planner)) {}
  Violations judge(const Scenario& scenario) override;

 private:
  std::unique_ptr<OutsidePlanner> planner_;
};

}  // namespace lockstep::fuzz
