#include <iterator>

#include "reports/figures/figures.hpp"
#include "reports/html/lanes.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/words.hpp"
#include "sim/simulate/timeline.hpp"

namespace lockstep::reports {
namespace {

using Marks = std::vector<LaneChart::Mark>;

Ink ink_of(simulate::Occupation occupation) {
  if (occupation == simulate::Occupation::computing) return Ink::solid;
  return occupation == simulate::Occupation::in_collective ? Ink::thin : Ink::dotted;
}

Marks binned_marks(const simulate::Timeline& timeline, const simulate::Timeline::Lane& lane) {
  Marks marks;
  simulate::Tick start = 0;
  for (const simulate::Occupation occupation : lane.bins) {
    const simulate::Tick end = std::min(start + timeline.bin_ticks, timeline.last_progress);
    if (occupation != simulate::Occupation::nothing)
      LaneChart::append(marks, {start, end, ink_of(occupation)});
    start = end;
  }
  return marks;
}

Marks span_marks(const simulate::Timeline& /*timeline*/, const simulate::Timeline::Lane& lane) {
  Marks marks;
  for (const simulate::Span& span : lane.last_spans) {
    marks.push_back({span.start, span.end, ink_of(simulate::occupation_of(span.activity)),
                     fmt::format("{}, step {}", name_of(span.activity), span.step)});
  }
  return marks;
}

std::string fate_words(const simulate::Timeline::Lane& lane,
                       const simulate::SimulationResult& result) {
  if (lane.fate) {
    return lane.fate->stuck ? fmt::format("stuck in {}", name_of(lane.fate->activity))
                            : fmt::format("crashes at batch {}", number(lane.fate->step));
  }
  if (lane.rank >= std::ssize(result.steps)) return "not in the last shape";
  const std::string steps = counted(result.steps[lane.rank], "batch");
  return result.exited.contains(lane.rank) ? "left after " + steps : steps;
}

/// A timeout is far longer than the batches before it, so the axis shows only its beginning.
Markup chart_from(simulate::Tick from, const simulate::Timeline& timeline,
                  const simulate::SimulationResult& result,
                  Marks (*marks_of)(const simulate::Timeline&, const simulate::Timeline::Lane&)) {
  const simulate::Tick tail =
      result.outcome == Outcome::stuck ? (timeline.last_progress - from) / 5 + 1 : 0;
  LaneChart chart(from, timeline.last_progress + tail);
  for (const simulate::Timeline::Lane& lane : timeline.lanes) {
    Marks marks = marks_of(timeline, lane);
    for (std::size_t index = 0; index < timeline.kills.size(); ++index) {
      const simulate::Tick kill = timeline.kills[index];
      marks.push_back({kill, kill, Ink::rule, fmt::format("restart {}", index + 1)});
    }
    if (const auto& fate = lane.fate) {
      marks.push_back({fate->start, fate->stuck ? kMaxCount : fate->end,
                       fate->stuck ? Ink::hatched : Ink::fault,
                       fmt::format("epoch {}, step {}, at {:.2f} s", fate->epoch, fate->step,
                                   simulate::seconds_in(fate->start))});
    }
    chart.add_lane(fmt::format("rank {}", lane.rank), marks, fate_words(lane, result));
  }
  std::vector<std::pair<Count, std::string>> ticks;
  for (const simulate::Tick place : chart.round_places(simulate::kTicksPerSecond / 1000))
    ticks.emplace_back(place, fmt::format("{:.10g}", simulate::seconds_in(place)));
  chart.add_axis("seconds", ticks);
  chart.explain(Ink::solid, "computes");
  chart.explain(Ink::thin, "waits in a collective");
  chart.explain(Ink::dotted, "waits for data");
  chart.explain(Ink::rule, "killed and restarted");
  chart.explain(Ink::hatched, "stuck until the time-out");
  chart.explain(Ink::fault, "crashes");
  return chart.html("What each rank does over time");
}

/// The close-up starts at the earliest tick from which every lane has kept all its spans.
simulate::Tick close_up_start(const simulate::Timeline& timeline) {
  simulate::Tick start = 0;
  for (const simulate::Timeline::Lane& lane : timeline.lanes) {
    if (lane.has_earlier_spans) start = std::max(start, lane.last_spans.front().start);
  }
  return start;
}

}  // namespace

Markup timeline_figure(const Job& job, const simulate::SimulationResult& result) {
  const std::optional<simulate::Timeline> timeline = simulate::replay_timeline(job, result);
  if (!timeline) return {};
  const Count lanes = std::ssize(timeline->lanes);
  const Markup note = lanes == timeline->ranks
                          ? Markup{}
                          : markup(
                                "<p class=\"note\">{} of {}: one of each kind that the result "
                                "names, and others spread evenly.</p>",
                                lanes, counted(timeline->ranks, "rank"));
  const simulate::Tick start = close_up_start(*timeline);
  const Markup close_up = chart_from(start, *timeline, result, span_marks);
  if (start == 0) return section("The run", note + close_up);
  const Markup whole = section("The run", note + chart_from(0, *timeline, result, binned_marks));
  if (result.outcome == Outcome::stuck) return whole + section("Where it stuck", close_up);
  return result.outcome == Outcome::crashed ? whole + section("Where it crashed", close_up) : whole;
}

}  // namespace lockstep::reports
