#include "reports/verbs/sweep_report.hpp"

#include "reports/messages/sweep.hpp"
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

void write_sweep(JsonWriter& json, const explore::Sweep& sweep, const explore::Tally& tally) {
  const auto write_count = [&](auto id, Count points) { json.field(name_of(id), points); };
  json.field("verdict", name_of(tally.verdict()));
  json.field("points", tally.verdicts.total());
  for (const explore::PointVerdict verdict :
       {explore::PointVerdict::safe, explore::PointVerdict::unsafe, explore::PointVerdict::unknown,
        explore::PointVerdict::invalid}) {
    write_count(verdict, tally.verdicts[verdict]);
  }
  json.key("counts").object([&] {
    tally.errors.for_each(write_count);
    tally.broken.for_each(write_count);
  });
  if (tally.allowed.total() > 0)
    json.key("allowed").object([&] { tally.allowed.for_each(write_count); });
  write_first_unsafe(json, sweep, tally);
  json.key("best").array(tally.best, [&](const explore::Point& point) {
    json.object([&] {
      write_place(json.key("at"), sweep.grid(), sweep.grid().place(point.index));
      if (!point.counted || point.sampled) return;
      json.field("unread", point.unread);
      json.field("repeated", point.repeated);
    });
  });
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

std::vector<Case> sweep_case(const explore::Sweep& sweep, const explore::Tally& tally) {
  Case test{.verdict = tally.verdict(), .details = sweep_text(sweep, tally)};
  if (test.verdict != Verdict::safe) test.status = Case::Status::failed;
  test.summary = test.details.substr(0, test.details.find('\n'));
  tally.errors.for_each([&](FindingId id, Count) { test.errors.insert(id); });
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
  return {.text = [&] { return sweep_text(sweep, result.tally); },
          .json = [&](JsonWriter& json) { write_sweep(json, sweep, result.tally); },
          .cases = [&] { return sweep_case(sweep, result.tally); },
          .html = [&] { return sweep_html(sweep, result); }};
}

}  // namespace lockstep::reports
