#include "sim/ring/ring.hpp"

#include <bit>
#include <iterator>

#include "sim/base/error.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::ring {

Ring::Ring(Scenario scenario) : scenario_(std::move(scenario)) {
  require_subject(scenario_, Subject::ring);
  if (!scenario_.elements) bad_input("elements is required");
  const Count listed = std::ssize(scenario_.elements->values);
  if (!scenario_.given.contains(Key::world_size))
    scenario_.world_size = std::min(listed, kMaxWorldSize);
  if (listed > 1 && listed != scenario_.world_size) {
    bad_input("elements lists {} ranks, but world_size is {}", listed, scenario_.world_size);
  }
  if (!std::has_single_bit(static_cast<std::uint64_t>(scenario_.element_bytes))) {
    bad_input("element_bytes must be 1, 2, 4 or 8, not {}", scenario_.element_bytes);
  }
}

}  // namespace lockstep::ring
