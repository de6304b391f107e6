#include <iterator>

#include "reports/figures/figures.hpp"
#include "reports/html/lanes.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/words.hpp"
#include "sim/check/judged_job.hpp"
#include "sim/check/row_map.hpp"

namespace lockstep::reports {
namespace {

using Marks = std::vector<LaneChart::Mark>;

constexpr Count kMostSources = 64;

std::string range_label(std::string_view noun, RankSet::Range range) {
  if (range.count == 1) return fmt::format("{} {}", noun, range.first);
  return fmt::format("{}s {}-{}", noun, range.first, range.first + range.count - 1);
}

std::string lane_label(const check::RowMap::Lane& lane) {
  return range_label("rank", lane.ranks) +
         (lane.workers ? ", " + range_label("worker", *lane.workers) : "");
}

/// A source is labelled with the last part of its path, which tells it from its neighbours.
Marks source_marks(const Job& job) {
  Marks marks;
  for (Count source = 0; source < job.sources(); ++source) {
    const Count first = job.starts()[source];
    const Count end = job.starts()[source + 1];
    if (first == end) continue;
    const std::string name = job.source_name(source);
    const bool has_room = end - first >= job.total_rows() / 24;
    marks.push_back({first, end, Ink::pale,
                     fmt::format("{}: {}", shortened(name, 160), counted(end - first, "row")),
                     has_room ? shortened(name.substr(name.rfind('/') + 1), 60) : ""});
  }
  return marks;
}

Marks reader_marks(const check::RowMap& map, const check::RowMap::Bins& bins) {
  Marks marks;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    const check::RowMap::Bin& rows = bins[bin];
    if (rows.read == 0) continue;
    LaneChart::append(marks, rows.read == rows.end - rows.first
                                 ? LaneChart::Mark{rows.first, rows.end, Ink::solid}
                                 : LaneChart::Mark{map.edges[bin], map.edges[bin + 1], Ink::thin});
  }
  return marks;
}

/// Each run of bins where `rows_in(bin)` is not 0 gets a mark, whose tooltip counts the rows.
template <class RowsIn>
Marks flaw_marks(const check::RowMap& map, Ink ink, std::string_view flaw, RowsIn rows_in) {
  Marks marks;
  Count rows = 0;
  for (std::size_t bin = 0; bin < map.whole_job.size(); ++bin) {
    rows = rows_in(bin) == 0 ? 0 : rows + rows_in(bin);
    if (rows == 0) continue;
    LaneChart::append(marks, {map.edges[bin], map.edges[bin + 1], ink});
    marks.back().tip = fmt::format("{} {} in [{}, {})", counted(rows, "row"), flaw,
                                   marks.back().from, marks.back().to);
  }
  return marks;
}

void add_flaws(LaneChart& chart, const check::RowMap& map, const check::RowCounts& rows) {
  const auto unread = [&](std::size_t bin) {
    return map.edges[bin + 1] - map.edges[bin] - map.whole_job[bin].read;
  };
  const auto repeated = [&](std::size_t bin) { return map.whole_job[bin].repeated; };
  chart.add_gap();
  chart.add_lane("unread", flaw_marks(map, Ink::hatched, "unread", unread),
                 rows.unread == 0 ? "none" : counted(rows.unread, "row"));
  chart.add_lane("repeated", flaw_marks(map, Ink::crossed, "read more than once", repeated),
                 rows.repeated == 0 ? "none" : counted(rows.repeated, "extra read"));
}

/// This figure shows which worker reads which rows, and which rows are unread or repeated.
Markup rows_figure(const Job& job, const check::CheckResult& result,
                   const check::PlanSelection& selection) {
  constexpr const char* kTitle = "Who reads which rows";
  if (!result.counted || job.rows_in(0) == 0 || job.draws_at_random()) return {};
  const std::optional<check::RowMap> map = check::map_rows(job, result, selection);
  if (!map) return section(kTitle, markup("<p class=\"note\">Too much work to draw.</p>"));

  LaneChart chart(0, map->edges.back());
  if (job.sources() <= kMostSources) {
    chart.add_lane("sources", source_marks(job), counted(map->edges.back(), "row"));
    chart.add_gap();
  }
  if (!map->consumed.empty()) {
    chart.add_lane("checkpoint", reader_marks(*map, map->consumed),
                   counted(job.checkpoint()->consumed_rows, "row"));
  }
  for (const check::RowMap::Lane& lane : map->lanes)
    chart.add_lane(lane_label(lane), reader_marks(*map, lane.bins), counted(lane.reads, "row"));
  add_flaws(chart, *map, result.pass.rows);
  chart.add_number_axis("row");
  chart.explain(Ink::solid, "reads every row here");
  chart.explain(Ink::thin, "reads some of them");
  chart.explain(Ink::hatched, "has unread rows");
  chart.explain(Ink::crossed, "has repeated rows");
  Markup html = chart.html(kTitle);
  if (job.scenario().depends_on_data())
    html += markup("<p class=\"note\">Before any filter or cut by cost.</p>");
  return section(kTitle, html);
}

}  // namespace

Markup pass_figures(const Job& job, const check::CheckResult& result,
                    const check::PlanSelection& selection) {
  const FindingIds of_steps =
      result.judgement.errors() - FindingIds{FindingId::unread_rows, FindingId::repeated_rows};
  const Markup rows = rows_figure(check::judged_job(job, result.judgement), result, selection);
  const Markup steps = steps_figure(job, result);
  return of_steps.empty() ? rows + steps : steps + rows;
}

}  // namespace lockstep::reports
