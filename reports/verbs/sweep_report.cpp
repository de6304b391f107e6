#include "reports/verbs/sweep_report.hpp"

#include "reports/figures/shapes_figure.hpp"
#include "reports/messages/sweep.hpp"
#include "reports/verbs/measures.hpp"
#include "reports/verbs/sections.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

void write_first_unsafe(JsonWriter& json, const explore::Sweep& sweep,
                        const explore::Tally& tally) {
  json.key("first_unsafe");
  if (tally.unsafe.empty()) return json.value(Value());
  const Count point = tally.unsafe[0].first;
  if (!sweep.script()) return json.value(to_value(sweep.scenario(point)));
  write_place(json, sweep.grid(), sweep.grid().place(point));
}

void write_point(JsonWriter& json, const explore::Grid& grid, const explore::Point& point) {
  json.object([&] {
    write_place(json.key("at"), grid, grid.place(point.index));
    if (point.counted && !point.sampled) {
      json.field("unread", point.unread);
      json.field("repeated", point.repeated);
    }
    if (!point.measured) return;
    json.field("grad_accum", point.grad_accum);
    write_measures(json, point.measures);
  });
}

/// For a sweep of restarts alone: the stretches of steps after which a restart fails.
void write_restart_steps(JsonWriter& json, const explore::Axis& axis, const explore::Tally& tally) {
  json.key("failing_steps").array(tally.unsafe, [&](const explore::PointRange& range) {
    json.value({*axis.whole(range.first), *axis.whole(range.last)});
  });
}

void write_sweep(JsonWriter& json, const explore::Sweep& sweep,
                 const explore::SweepResult& result) {
  const explore::Tally& tally = result.tally;
  const explore::Grid& grid = sweep.grid();
  const auto write_count = [&](auto id, Count points) { json.field(name_of(id), points); };
  json.field("verdict", name_of(result.verdict()));
  json.field("interrupted", result.interrupted);
  json.field("points", tally.verdicts.total());
  for (const explore::PointVerdict verdict :
       {explore::PointVerdict::safe, explore::PointVerdict::unsafe, explore::PointVerdict::unknown,
        explore::PointVerdict::invalid, explore::PointVerdict::skipped}) {
    write_count(verdict, tally.verdicts[verdict]);
  }
  json.key("counts").object([&] {
    tally.errors.for_each(write_count);
    tally.broken.for_each(write_count);
  });
  if (tally.allowed.total() > 0)
    json.key("allowed").object([&] { tally.allowed.for_each(write_count); });
  write_first_unsafe(json, sweep, tally);
  const auto write = [&](const explore::Point& point) { write_point(json, grid, point); };
  json.key("best").array(tally.best, write);
  json.key("frontier").array(by_time(tally.frontier), write);
  if (tally.frontier.is_cut) json.field("frontier_cut", true);
  if (grid.axes().size() == 1 && grid.axes()[0].places_restart() && grid.axes()[0].is_range())
    write_restart_steps(json, grid.axes()[0], tally);
  if (!tally.invalid.empty()) {
    json.key("invalid_reasons").array(tally.invalid, [&](const explore::InvalidPoints& kind) {
      json.object([&] {
        json.field("message", kind.reason);
        json.field("points", kind.points);
        write_place(json.key("at"), sweep.grid(), sweep.grid().place(kind.first));
      });
    });
  }
  if (const auto& range = sweep.row_counts()) {
    json.key("row_counts").object([&] {
      json.field("first", range->first);
      json.field("last", range->first + range->sizes - 1);
      json.field("whole_period", range->whole_period);
      json.field("exact_odds", range->exact_odds);
    });
  }
  write_assumptions(json, sweep_assumptions(sweep));
}

std::vector<Case> sweep_case(const explore::Sweep& sweep, const explore::SweepResult& result) {
  Case test{.verdict = result.verdict(), .details = sweep_text(sweep, result)};
  if (test.verdict != Verdict::safe) test.status = Case::Status::failed;
  test.summary = test.details.substr(0, test.details.find('\n'));
  result.tally.errors.for_each([&](FindingId id, Count) { test.errors.insert(id); });
  return {test};
}

}  // namespace

void write_place(JsonWriter& json, const explore::Grid& grid, const explore::Place& place) {
  json.object([&] {
    for (std::size_t i = 0; i < place.size(); ++i)
      json.field(grid.axes()[i].name(), grid.axes()[i].value(place[i]));
  });
}

Report sweep_report(const explore::Sweep& sweep, const explore::SweepResult& result) {
  return {.text = [&] { return sweep_text(sweep, result); },
          .json = [&](JsonWriter& json) { write_sweep(json, sweep, result); },
          .cases = [&] { return sweep_case(sweep, result); },
          .html = [&] { return sweep_html(sweep, result); }};
}

}  // namespace lockstep::reports
