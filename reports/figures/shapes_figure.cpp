#include "reports/figures/shapes_figure.hpp"

#include <set>

#include "reports/figures/scatter.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/sweep.hpp"
#include "reports/messages/words.hpp"
#include "reports/verbs/measures.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

using explore::Point;
using fmt::format;

struct Cell {
  std::string words;
  std::optional<double> value;  ///< A number sorts by this.
};

bool shows_accumulation(const explore::Grid& grid) {
  return (grid.base().global_batch || grid.axis(Key::global_batch) != nullptr) &&
         grid.axis(Key::grad_accum) == nullptr;
}

std::vector<std::string> headings(const explore::Grid& grid) {
  std::vector<std::string> heads;
  for (const explore::Axis& axis : grid.axes()) heads.push_back(axis.name());
  if (shows_accumulation(grid)) heads.emplace_back("grad_accum");
  heads.insert(heads.end(),
               {"epoch time", "rank-hours", "lost", "repeated", "idle", "loads per row"});
  return heads;
}

std::vector<Cell> cells(const explore::Grid& grid, const Point& point) {
  std::vector<Cell> row;
  const explore::Place place = grid.place(point.index);
  row.reserve(place.size());
  for (std::size_t i = 0; i < place.size(); ++i)
    row.push_back(
        {shortened(printable(grid.axes()[i].label(place[i])), 40), grid.axes()[i].whole(place[i])});
  if (shows_accumulation(grid)) row.push_back({number(point.grad_accum), point.grad_accum});

  const Measures& measures = point.measures;
  const auto add = [&](std::string words, double value) {
    row.push_back(point.measured ? Cell{std::move(words), value} : Cell{});
  };
  add(duration_words(measures.time_s), measures.time_s);
  add(rounded(measures.rank_hours), measures.rank_hours);
  for (const double share : {measures.lost_share, measures.repeated_share})
    add(measures.sampled ? "random" : percent(share), share);
  add(percent(measures.idle_share), measures.idle_share);
  add(format("{:.4g}", measures.read_amplification), measures.read_amplification);
  return row;
}

std::string shape_words(const explore::Grid& grid, const Point& point) {
  return shortened(point_words(grid, point.index), 200) +
         (shows_accumulation(grid) ? format(" grad_accum={}", point.grad_accum) : "");
}

Markup picks_html(const explore::Grid& grid, const std::vector<Point>& frontier) {
  Markup items;
  const auto pick = [&](const char* title, auto order) {
    const Point& point = *std::ranges::min_element(frontier, {}, order);
    items += markup(
        "<li><b>{}</b><code>{}</code><br>{} an epoch, {} rank-hours, {} of rows lost or "
        "repeated</li>",
        title, shape_words(grid, point), duration_words(point.measures.time_s),
        rounded(point.measures.rank_hours),
        point.measures.sampled ? "a random share" : percent(point.measures.wasted_share()));
  };
  pick("Cheapest", [](const Point& point) {
    return std::tuple(point.measures.rank_hours, point.measures.wasted_share());
  });
  pick("Quickest", [](const Point& point) {
    return std::tuple(point.measures.time_s, point.measures.wasted_share());
  });
  pick("Least loss", [](const Point& point) {
    return std::tuple(point.measures.wasted_share(), point.measures.rank_hours);
  });
  return markup("<ul class=\"tiles picks\">{}</ul>\n", items);
}

Verdict tone_of(const Point& point) { return static_cast<Verdict>(point.verdict); }

/// `place` is the point's number on the frontier, or 0.
Markup row_html(const explore::Grid& grid, const Point& point, Count place) {
  Markup row = markup(R"(<td data-value="{}">{}</td><td>{}<small>{}</small></td>)",
                      place > 0 ? place : kMaxCount, place > 0 ? number(place) : "",
                      badge(tone_of(point), name_of(point.verdict)), id_words(point.errors));
  for (const Cell& cell : cells(grid, point))
    row += cell.value ? markup(R"(<td data-value="{}">{}</td>)", *cell.value, cell.words)
                      : markup("<td>{}</td>", cell.words);
  return markup("<tr class=\"{}\">{}</tr>\n", place > 0 ? "frontier" : "beaten", row);
}

}  // namespace

bool compares_shapes(const explore::Sweep& sweep) {
  const explore::Grid& grid = sweep.grid();
  return !sweep.script() && sweep.method().by != Runner::ring && !grid.varies_files() &&
         grid.axis(Key::rows) == nullptr && grid.axis(Key::restarts) == nullptr;
}

std::vector<Point> by_time(const explore::Frontier& frontier) {
  std::vector<Point> points = frontier.points;
  std::ranges::stable_sort(points, {}, [](const Point& point) {
    return std::pair(point.measures.time_s, point.measures.rank_hours);
  });
  return points;
}

std::string frontier_text(const explore::Sweep& sweep, const explore::Frontier& frontier) {
  constexpr std::size_t kMostShown = 20;
  const std::vector<Point> points = by_time(frontier);
  std::vector<std::vector<std::string>> rows{headings(sweep.grid())};
  for (std::size_t shown = 0; shown < std::min(points.size(), kMostShown); ++shown) {
    // A long frontier is thinned evenly, so that both of its ends are shown.
    const std::size_t index =
        points.size() <= kMostShown ? shown : shown * (points.size() - 1) / (kMostShown - 1);
    std::vector<std::string>& row = rows.emplace_back();
    for (Cell& cell : cells(sweep.grid(), points[index])) row.push_back(std::move(cell.words));
  }
  const std::string more =
      points.size() > kMostShown
          ? format("These are {} of {}; --format json has all. ", kMostShown, points.size())
          : "";
  return "\nFrontier: the safe points that no other beats on loss, time and rank-hours together\n" +
         columns("  ", rows) + paragraph("  ", more + estimates_words(sweep.grid().base()));
}

Markup shapes_figure(const explore::Sweep& sweep, const explore::SweepResult& result) {
  if (!compares_shapes(sweep) || result.shapes.empty()) return {};
  const explore::Grid& grid = sweep.grid();
  const std::vector<Point> frontier = by_time(result.tally.frontier);
  std::vector<Point> points = frontier;
  std::set<Count> shown;
  for (const Point& point : frontier) shown.insert(point.index);
  for (const Point& point : result.shapes) {
    if (!shown.contains(point.index)) points.push_back(point);
  }
  std::ranges::stable_sort(std::span(points).subspan(frontier.size()), {}, &Point::verdict);

  Markup rows;
  std::vector<Dot> dots;
  for (Count index = 0; index < std::ssize(points); ++index) {
    const Point& point = points[index];
    const Count place = index < std::ssize(frontier) ? index + 1 : 0;
    rows += row_html(grid, point, place);
    if (point.measured)
      dots.push_back({point.measures.time_s, point.measures.rank_hours, tone_of(point), place,
                      shape_words(grid, point)});
  }
  Markup heads{"<th><button>frontier</button></th><th><button>verdict</button></th>"};
  for (const std::string& name : headings(grid))
    heads += markup("<th><button>{}</button></th>", name);

  const Count judged = explore::judged(result.tally.verdicts);
  const Markup choice =
      frontier.empty()
          ? markup("<p>{}</p>",
                   "No shape is safe. `lockstep advise` on one of them says what would help.")
          : picks_html(grid, frontier) +
                scatter(dots, {"time for an epoch", duration_words, duration_unit},
                        {"rank-hours for an epoch", rounded}) +
                markup("<p class=\"note\">{} {}</p>",
                       "Lower and further left is better. Numbered dots are the frontier: safe "
                       "shapes that no other beats on loss, time and rank-hours together. Rings "
                       "are other safe shapes, and crosses are not safe.",
                       estimates_words(grid.base()));
  return section(grid.base().global_batch ? format("Which shape to choose for a global batch of {}",
                                                   number(*grid.base().global_batch))
                                          : "Which shape to choose",
                 choice) +
         section(
             std::ssize(points) < judged
                 ? format("{} of the {} shapes", number(std::ssize(points)), number(judged))
                 : "Every shape",
             markup(
                 "<p class=\"note\">Click a heading to sort. Idle is the share of batch slots that "
                 "hold no row.</p>"
                 "<div class=\"wide tall\" tabindex=\"0\"><table "
                 "data-sortable=\"\"><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></div>",
                 heads, rows));
}

}  // namespace lockstep::reports
