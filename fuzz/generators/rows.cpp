// Planners tend to fail near multiples of a batch, and on empty, tiny or equal-sized sources.
#include "fuzz/generators/draft.hpp"
#include "sim/base/arithmetic.hpp"

namespace lockstep::fuzz {
namespace {

/// The result is a row count from 0 to `most`, near a multiple of a unit such as the global batch.
Count near_edge(Draft& draft, bool huge, Count most) {
  const Scenario& job = draft.scenario;
  Choices& draw = draft.draw;
  const Count ranks = job.world_size;
  const Count workers = std::max<Count>(job.num_workers, 1);
  const Count batch = job.batch_size;
  const Count global_batch = ranks * batch;
  const Count unit = draft.one_of({Count{1}, batch, global_batch, global_batch,
                                   global_batch * workers, global_batch * workers, ranks,
                                   batch * workers, saturating_mul(global_batch, job.grad_accum)});

  Count times = draw.up_to(draw.one_in(4) || unit == 1 ? 40 : 4);
  if (huge) {
    // The total, per-rank or per-worker count nears the limit of an integer type or a double.
    const Count power = Count{1} << draft.one_of({31, 32, 53, 53, 54, 58, 62});
    times = saturating_add(
        times, saturating_mul(power, draft.one_of({Count{1}, ranks, ranks * workers})) / unit);
  }
  const Count least = std::min(job.min_batch_size, batch);
  const Count beside = draft.one_of({Count{0}, Count{0}, Count{0}, ranks, -ranks, workers,
                                     ranks * workers, ranks * least, batch});
  const Count nudge =
      draw.one_in(4) ? draw.up_to(std::min(unit, most / 4)) : draft.one_of({0, 1, -1, 1, 2});
  return std::clamp<Count>(std::min(times, most / 2 / unit) * unit + beside + nudge, 0, most);
}

Count count_sources(Draft& draft, bool assigns_sources) {
  constexpr Count kMostReaders = 200;
  const Scenario& job = draft.scenario;
  if (job.given.contains(Key::sources)) return std::max<Count>(std::ssize(job.sources), 1);
  const Count readers = job.world_size * std::max<Count>(job.num_workers, 1);
  if (draft.draw.one_in(assigns_sources ? 2 : 12)) {
    const Count unit = draft.one_of({job.world_size, readers});
    if (unit <= kMostReaders / (assigns_sources ? 1 : 8) || !draft.space.is_free(Key::world_size)) {
      return std::clamp<Count>(unit * draft.draw.between(1, 2) + draft.one_of({0, 1, -1}), 1,
                               1 << 16);
    }
  }
  return draft.size(4, readers > kMostReaders ? 6 : 32);
}

}  // namespace

void draw_rows(Draft& draft, bool assigns_sources) {
  Choices& draw = draft.draw;
  const Count sources = count_sources(draft, assigns_sources);
  const bool huge = draw.one_in(7);
  std::vector<Count> rows(sources);
  switch (draw.up_to(3)) {
    case 0:
      for (Count& size : rows) size = near_edge(draft, huge && draw.one_in(2), kMaxCount / sources);
      break;
    case 1: std::ranges::fill(rows, near_edge(draft, huge, kMaxCount / sources)); break;
    default:
      // The total is near an edge, and is split into sources at random points.
      Count left = near_edge(draft, huge, kMaxCount);
      for (Count source = 0; source + 1 < sources; ++source)
        left -= rows[source] = draw.up_to(left / (sources - source) + left / sources);
      rows.back() = left;
  }
  for (Count slight = sources > 1 && draw.one_in(2) ? draw.between(1, 3) : 0; slight > 0;
       --slight) {
    const Count source = draw.one_in(3) ? sources - 1 : draw.up_to(sources - 1);
    const Count kept =
        std::min(rows[source], draft.one_of<Count>({0, 0, 1, 2, draft.scenario.world_size - 1}));
    rows[(source + draw.between(1, sources - 1)) % sources] +=
        std::exchange(rows[source], kept) - kept;
  }
  draft.scenario.rows = std::move(rows);
}

}  // namespace lockstep::fuzz
