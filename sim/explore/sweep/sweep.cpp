#include "sim/explore/sweep/sweep.hpp"

#include <numeric>

#include "sim/base/error.hpp"
#include "sim/explore/scripts/script_points.hpp"
#include "sim/explore/sweep/restart_steps.hpp"
#include "sim/explore/sweep/sweep_blocks.hpp"
#include "sim/model/loaders/row_period.hpp"

namespace lockstep::explore {
namespace {

/// Throws an InputError up front for a missing or wrong key that makes every point invalid.
void require_keys(const Grid& grid, const Method& method) {
  const Subject subject = method.by == Runner::ring ? Subject::ring : Subject::job;
  KeySet keys = grid.base().given;
  for (const Axis& axis : grid.axes()) keys.insert(axis.key().key);
  for (const Key key : keys) {
    if (info(key).describes(subject)) continue;
    bad_input(
        "{} {}", info(key).name,
        subject == Subject::ring ? "is not a key of a ring" : "is a key of a ring: add --ring");
  }
  const auto require = [&](KeySet any_of, std::string_view name) {
    if ((keys & any_of).empty()) bad_input("{} is required: give it, or vary it", name);
  };
  if (subject == Subject::ring) {
    if (method.promises) bad_input("--promises: a ring has no strategy to make any");
    return require({Key::elements}, "elements");
  }
  require({Key::strategy}, "strategy");
  require({Key::batch_size}, "batch_size");
  if (!grid.varies_files())
    require({Key::rows, Key::batches, Key::batches_by_epoch}, "rows or data");
  if (grid.axis(Key::strategy) == nullptr) strategy_named(grid.base().strategy);
}

/// Returns a common multiple of all points' periods, so that each point's failure odds are exact.
/// If that grid would be huge, it returns the longest period, which still reaches every failure.
RowCountRange common_period(const Grid& grid) {
  constexpr Count kMostPoints = 100'000;
  constexpr Count kMostForExactOdds = 10'000'000;
  if (grid.axis(Key::rows) != nullptr || grid.varies_files())
    bad_input("--every-row-count varies the rows itself, so leave them out of --vary");
  if (grid.base().rows.empty()) bad_input("--every-row-count needs rows or data to start from");
  if (grid.points() > kMostPoints)
    bad_input("--every-row-count: --vary is over the limit of {} points", kMostPoints);

  RowCountRange range{.sizes = 1, .whole_period = true};
  Count longest = 0;
  std::string reason;
  for (Count point = 0; point < grid.points(); ++point) {
    try {
      const Job job(grid.scenario(grid.place(point)));
      const RowPeriod period = row_period(job);
      range.first = job.scenario().rows.back();
      range.sizes = saturating_mul(range.sizes / std::gcd(range.sizes, period.rows), period.rows);
      range.whole_period &= period.repeats;
      longest = std::max(longest, period.rows);
    } catch (const InputError& error) {
      if (reason.empty()) reason = error.what();
    }
  }
  if (longest == 0) throw InputError(reason);
  const bool affordable = range.sizes <= std::max(longest, kMostForExactOdds / grid.points());
  range.exact_odds = range.whole_period && affordable;
  if (!range.exact_odds) range.sizes = longest;
  if (range.sizes >= kMaxCount - range.first)
    bad_input("--every-row-count: a whole period is over the limit of 2^63 - 1 rows");
  return range;
}

/// Returns the last optimizer step after which any point's job can be killed.
Count last_restart_step(const Grid& grid, const Policy& policy) {
  constexpr Count kMostPoints = 100'000;
  if (grid.axis(Key::restarts) != nullptr)
    bad_input("--every-restart varies the restarts itself, so leave them out of --vary");
  if (grid.points() > kMostPoints)
    bad_input("--every-restart: the other axes are over the limit of {} points", kMostPoints);
  Count last = 0;
  std::string reason;
  for (Count point = 0; point < grid.points(); ++point) {
    try {
      last = std::max(
          {last, Count{1},
           RestartSteps(Job(grid.scenario(grid.place(point))), policy).last().value_or(1)});
    } catch (const InputError& error) {
      if (reason.empty()) reason = error.what();
    }
  }
  if (last == 0) throw InputError(reason);
  return last;
}

}  // namespace

Sweep::Sweep(const Scenario& base, const SweepRequest& request)
    : grid_(base, request.vary), method_(request.method) {
  if (request.vary.empty() && !request.every_row_count && !request.every_restart)
    bad_input(
        "nothing is varied: give --vary, such as --vary world_size=1..8, or --every-row-count or "
        "--every-restart");
  if (request.every_restart && method_.by == Runner::ring)
    bad_input("--every-restart: a ring has no restarts");
  if (request.every_row_count && method_.by == Runner::ring)
    bad_input("--every-row-count: a ring has no rows; use --vary elements=A..B");
  require_keys(grid_, method_);
  std::vector<std::string> vary = request.vary;
  if (request.every_row_count) {
    const RowCountRange& range = row_counts_.emplace(common_period(grid_));
    vary.push_back(fmt::format("rows={}..{}", range.first, range.first + range.sizes - 1));
    grid_ = Grid(base, vary);
  }
  if (request.every_restart) {
    vary.push_back(
        fmt::format("{}=1..{}", kRestartAfter, last_restart_step(grid_, method_.policy)));
    grid_ = Grid(base, vary);
  }
}

Scenario Sweep::scenario(Count point) const {
  Scenario scenario = grid_.scenario(grid_.place(point));
  if (scenario.files.empty()) return scenario;
  return Job(std::move(scenario)).scenario();
}

SweepResult empty_result(const Sweep& sweep, bool for_page) {
  SweepResult result{Tally(sweep.grid())};
  if (for_page) result.heat_maps = empty_heat_maps(sweep.grid());
  return result;
}

SweepResult run_sweep(const Sweep& sweep, const SweepOptions& options) {
  SweepResult result = empty_result(sweep, options.for_page);
  continue_sweep(sweep, options, result);
  return result;
}

void continue_sweep(const Sweep& sweep, const SweepOptions& options, SweepResult& result) {
  const Grid& grid = sweep.grid();
  const Count first = result.tally.verdicts.total();
  SweepBlocks blocks{grid, sweep.method(), options.for_page || options.each_point};

  const auto merge = [&](Count /*block*/, const std::any& done) {
    if (options.stop != nullptr && *options.stop) return false;
    const auto& block = std::any_cast<const SweepBlockResult&>(done);
    Place place = grid.place(result.tally.verdicts.total());
    auto reason = block.reasons.begin();
    for (const Point& point : block.points) {
      for (HeatMap& map : result.heat_maps) map.add(point, place);
      if (options.for_page && is_judged(point.verdict) &&
          result.shapes.size() < SweepResult::kMostShapes)
        result.shapes.push_back(point);
      if (options.each_point)
        options.each_point(point, place, point.verdict == PointVerdict::invalid ? *reason++ : "");
      grid.advance(place);
    }
    result.tally.add(block.tally);
    if (options.save_work) options.save_work();
    if (options.progress) options.progress(result.tally.verdicts.total(), grid.points());
    return true;
  };
  if (const auto& script = sweep.script()) {
    local_executor().run(
        {.blocks = grid.points() - first,
         .make_worker = [&] { return script_worker(*script, first, options.stop); },
         .merge = merge},
        script_threads(options.threads));
  } else if (first < grid.points()) {
    blocks.first_point = first;
    options.executor->run({.blocks = ceil_div(grid.points() - first, blocks.points_in_block()),
                           .make_worker = [&] { return blocks.worker(); },
                           .merge = merge,
                           .task = blocks},
                          options.threads);
  }
  result.interrupted = result.tally.verdicts.total() < grid.points();
}

}  // namespace lockstep::explore
