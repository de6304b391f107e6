#include "sim/sweep/sweep_blocks.hpp"

#include "sim/scenario/reading.hpp"
#include "sim/support/error.hpp"
#include "sim/support/json_writer.hpp"
#include "sim/sweep/point_judge.hpp"

namespace lockstep {
namespace {

/// Enough points that a part costs next to nothing, and few enough to share out evenly.
Count block_points(const Grid& grid, Runner by) {
  constexpr Count kBlockWork = Count{1} << 18;
  constexpr Count kMostPoints = 4096;
  constexpr Count kFewestBlocks = 64;
  constexpr Count kEventsInPlay = 256;
  const auto largest = [&](Key key, Count fixed) {
    return std::max<Count>(1, grid.axis(key) != nullptr ? grid.axis(key)->largest() : fixed);
  };
  const Scenario& base = grid.base();
  const Count ranks = largest(Key::world_size, base.world_size);
  const Count work = ranks * (largest(Key::num_workers, base.num_workers) + std::ssize(base.rows)) *
                     (by == Runner::check ? 1 : kEventsInPlay);
  return std::clamp<Count>(std::min(kBlockWork / work, grid.points() / kFewestBlocks), 1,
                           kMostPoints);
}

MakeWorker sweep_from_brief(std::string_view brief) {
  WireReader wire(brief);
  const auto method = wire.get<Method>();
  const auto lists_points = wire.get<bool>();
  Scenario base = scenario_from_json(wire.text());
  base.files.resize(wire.get<std::size_t>());
  for (DataFile& file : base.files)
    file = {std::string(wire.text()), wire.get<Count>(), wire.get<std::size_t>()};
  std::vector<std::string> vary;
  while (!wire.done()) vary.emplace_back(wire.text());

  const auto grid = std::make_shared<const Grid>(std::move(base), vary);
  return [grid, blocks = SweepBlocks(*grid, method, lists_points)] { return blocks.worker(); };
}

}  // namespace

const WorkKind kSweepWork{"sweep", sweep_from_brief};

SweepBlocks::SweepBlocks(const Grid& grid, const Method& method, bool lists_points)
    : grid_(grid),
      method_(method),
      lists_points_(lists_points),
      block_points_(block_points(grid, method.by)) {}

BlockWorker SweepBlocks::worker() const {
  return [this, judge = std::make_shared<PointJudge>(grid_, method_), tally = Tally(grid_),
          blank = Point{}](Count block) mutable {
    WireWriter wire;
    std::string reason;
    tally.clear();
    const Count first = block * block_points_;
    const Count end = first + points_in(block);
    Place place = grid_.place(first);
    std::size_t changed = 0;
    for (Count index = first; index < end; ++index, changed = judge->grid().advance(place)) {
      Point point = blank;  // Copying is much quicker than the string instruction that clears one.
      point.index = index;
      try {
        judge->judge(place, changed, point);
      } catch (const InputError& error) {
        point = {.index = index};
        reason = error.what();
      }
      tally.add(point, place, changed, reason);
      if (!lists_points_) continue;
      wire.put(point);
      if (point.standing == Standing::invalid) wire.put(reason);
    }
    tally.write(wire);
    return wire.take();
  };
}

void SweepBlocks::merge(Count block, std::string_view part, Tally& tally,
                        const PointVisitor& visit) const {
  WireReader wire(part);
  if (lists_points_) {
    Place place = grid_.place(block * block_points_);
    for (Count left = points_in(block); left > 0; --left, grid_.advance(place)) {
      const auto point = wire.get<Point>();
      visit(point, place, point.standing == Standing::invalid ? wire.text() : "");
    }
  }
  tally.add(wire);
}

std::string SweepBlocks::brief() const {
  WireWriter wire;
  wire.put(method_);
  wire.put(lists_points_);
  wire.put(to_json(to_value(grid_.base())));
  wire.put(grid_.base().files.size());
  for (const DataFile& file : grid_.base().files) {
    wire.put(file.path);
    wire.put(file.rows);
    wire.put(file.entry);
  }
  for (const Axis& axis : grid_.axes()) wire.put(axis.text());
  return wire.take();
}

}  // namespace lockstep
