#include <bit>

#include "fuzz/generators/draft.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::fuzz {

Count Draft::size(Count usual, Count most) {
  if (!draw.one_in(6)) return draw.between(1, usual);
  if (!draw.one_in(2)) return draw.between(1, most);
  const Count power =
      Count{1} << draw.between(
          1, static_cast<Count>(std::bit_width(static_cast<std::uint64_t>(most))) - 1);
  return std::min(most, power + one_of<Count>({0, 0, 1, -1}));
}

Scenario generate(const Space& space, Choices& choices) {
  Draft draft{space, choices};
  if (space.rings && (!space.jobs || choices.one_in(10))) {
    unset_key(draft.scenario, Key::strategy);
    draw_ring(draft);
  } else {
    draw_job(draft);
  }
  return std::move(draft.scenario);
}

}  // namespace lockstep::fuzz
