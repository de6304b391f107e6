#include "sim/explore/sweep/sweep_blocks.hpp"

#include "sim/base/error.hpp"
#include "sim/explore/sweep/point_judge.hpp"

namespace lockstep::explore {

/// A block is large enough to make merging cheap, and small enough to balance the threads.
Count SweepBlocks::points_in_block() const {
  constexpr Count kBlockWork = Count{1} << 18;
  constexpr Count kMostPoints = 4096;
  constexpr Count kFewestBlocks = 64;
  constexpr Count kEventsInSimulation = 256;
  const auto largest = [&](Key key, Count fixed) {
    return std::max<Count>(1, grid.axis(key) != nullptr ? grid.axis(key)->largest() : fixed);
  };
  const Scenario& base = grid.base();
  const Count ranks = largest(Key::world_size, base.world_size);
  const Count work = ranks * (largest(Key::num_workers, base.num_workers) + std::ssize(base.rows)) *
                     (method.by == Runner::check ? 1 : kEventsInSimulation);
  return std::clamp<Count>(
      std::min(std::max(kBlockWork / work,
                        method.by == Runner::check && grid.points() > 100'000 ? Count{64} : 1),
               grid.points() / kFewestBlocks),
      1, kMostPoints);
}

BlockWorker SweepBlocks::worker() const {
  return [from = first_point, judge = std::make_shared<PointJudge>(grid, method),
          size = points_in_block(), lists = lists_points](Count block) -> std::any {
    const Grid& own_grid = judge->grid();
    SweepBlockResult result{Tally(own_grid)};
    std::string reason;
    const Count first = from + block * size;
    const Count end = first + std::min(size, own_grid.points() - first);
    Place place = own_grid.place(first);
    std::size_t changed = 0;
    for (Count index = first; index < end; ++index, changed = own_grid.advance(place)) {
      Point point{.index = index};
      try {
        judge->judge(place, changed, point);
      } catch (const ShapeDoesNotFit&) {
        point = {.index = index, .verdict = PointVerdict::skipped};
      } catch (const InputError& error) {
        point = {.index = index};
        reason = error.what();
        if (lists) result.reasons.push_back(reason);
      }
      result.tally.add(point, place, changed, reason);
      if (lists) result.points.push_back(point);
    }
    return result;
  };
}

}  // namespace lockstep::explore
