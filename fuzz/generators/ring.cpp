#include "fuzz/generators/draft.hpp"

namespace lockstep::fuzz {

void draw_ring(Draft& draft) {
  Choices& draw = draft.draw;
  Scenario& ring = draft.scenario;
  if (ring.elements && ring.elements->values.size() > 1) {
    ring.world_size = std::ssize(ring.elements->values);
  } else if (draft.sets(Key::world_size)) {
    ring.world_size = draft.size(4, draft.space.is_for_subject ? 130 : 9);
  }
  if (draft.sets(Key::scheme, 2)) ring.scheme = draft.any<RingScheme>();
  if (draft.sets(Key::element_bytes, 3)) ring.element_bytes = draft.one_of({1, 2, 4, 8});
  if (draft.sets(Key::tile, 2)) ring.tile = draft.size(4, 64);
  if (draft.sets(Key::calls, 2)) ring.calls = draw.between(2, 3);
  if (draft.sets(Key::signal_reset, 6)) ring.signal_reset = draft.any<SignalReset>();
  if (draft.sets(Key::agree, 4)) ring.agree = true;
  if (draft.sets(Key::seed, 2)) ring.seed = draw.up_to(999);
  if (!draft.sets(Key::elements)) return;

  const Count unit = draft.one_of<Count>(
      {1, ring.world_size, ring.world_size * std::min<Count>(ring.tile, 256), ring.world_size * 8});
  const Count base = draw.one_in(12) ? Count{1} << draft.one_of({31, 53, 62}) : 0;
  const Count elements = std::max<Count>(0, base + unit * draw.up_to(5) + draft.one_of({0, 1, -1}));
  ring.elements = PerRank{{elements}};
  if (ring.world_size == 1 || draft.space.is_for_subject || !draw.one_in(5)) return;
  ring.elements->values.assign(ring.world_size, elements);
  ring.elements->values[draw.up_to(ring.world_size - 1)] =
      draft.one_of({Count{0}, elements + 1, elements / 2});
}

}  // namespace lockstep::fuzz
