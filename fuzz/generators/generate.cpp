#include <bit>

#include "fuzz/axes/draw_place.hpp"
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

namespace {

Scenario draw_scenario(const Space& space, Choices& choices) {
  Draft draft{space, choices};
  if (space.rings && (!space.jobs || choices.one_in(10))) {
    unset_key(draft.scenario, Key::strategy);
    draw_ring(draft);
  } else {
    draw_job(draft);
  }
  return std::move(draft.scenario);
}

/// Makes one size large, and keeps the others small so that the subject's answer stays short.
void fix_production_size(Space& space, Choices& draw) {
  Scenario& job = space.fixed;
  const auto fix = [&](Key key, Count most) {
    if (space.is_free(key))
      set_key(job, info(key), Value(draw.one_in(2) ? most : draw.between(1, most)));
  };
  const Count large = draw.up_to(2);
  fix(Key::world_size, large == 0 ? 4096 : 4);
  fix(Key::num_workers, large == 1 ? 256 : 2);
  if (!space.is_free(Key::rows) || job.world_size * job.num_workers > (large == 2 ? 64 : 8192))
    return;
  job.set(Key::rows).rows.resize(large == 2 ? draw.between(50, 3000) : draw.between(1, 2));
  const Count most = Count{1} << draw.between(4, 24);
  for (Count& rows : job.rows) rows = draw.up_to(most);
}

void keep_rows_within(const explore::Axis& axis, std::vector<Count>& rows) {
  Count total = 0;
  std::size_t kept = 0;
  for (; kept < rows.size(); ++kept) {
    if (!axis.index_of(Value(rows[kept]))) rows[kept] = *axis.whole(rows[kept] % axis.size());
    total = saturating_add(total, rows[kept]);
    if (total > axis.largest()) break;
  }
  rows.resize(kept);
}

}  // namespace

bool Space::is_within_bounds(const Scenario& scenario) const {
  return std::ranges::all_of(bounds, [&](const explore::Axis& axis) {
    if (!axis.sizes_last_source()) return axis.index_of(axis.key().write(scenario)).has_value();
    std::vector<Count> rows = scenario.rows;
    keep_rows_within(axis, rows);
    return rows == scenario.rows;
  });
}

Scenario generate(const Space& space, Choices& choices) {
  const bool is_large =
      space.is_for_subject && space.jobs && space.bounds.empty() && choices.one_in(100);
  if (space.bounds.empty() && !is_large) return draw_scenario(space, choices);
  Space narrowed = space;
  if (is_large) fix_production_size(narrowed, choices);
  for (const explore::Axis& axis : space.bounds) {
    if (!axis.sizes_last_source()) axis.apply(draw_index(axis, choices), narrowed.fixed);
  }
  Scenario scenario = draw_scenario(narrowed, choices);
  for (const explore::Axis& axis : space.bounds) {
    if (axis.sizes_last_source()) keep_rows_within(axis, scenario.rows);
  }
  return scenario;
}

}  // namespace lockstep::fuzz
