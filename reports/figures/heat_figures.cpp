#include "reports/figures/heat_figures.hpp"

#include <iterator>

#include "reports/figures/heat_cells.hpp"
#include "reports/html/parts.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

constexpr Count kMostLabels = 16;
constexpr Count kLongestLine = 32;

std::string first_label(const explore::Axis& axis, const explore::Bins& bins, Count bin) {
  return shortened(printable(axis.label(bins.first(bin))), 24);
}

/// Labels that are too long to fit side by side are turned upright.
Markup column_labels(const explore::Axis& axis, const explore::Bins& bins) {
  const Count each = axis.whole(0) ? ceil_div(bins.count, kMostLabels) : 1;
  Markup labels;
  std::size_t longest = 0;
  for (Count bin = 0; bin < bins.count; bin += each) {
    const std::string label = first_label(axis, bins, bin);
    const Count columns = std::min(each, bins.count - bin);
    longest = std::max(longest, label.size());
    labels +=
        markup(R"(<th colspan="{}"><span>{}</span></th>)", columns, columns < each ? "" : label);
  }
  return markup("<tr class=\"{}\"><th></th>{}</tr>\n", longest > 4 ? "upright" : "level", labels);
}

/// The page opens on the first unsafe cell, or else the first unknown one, or the first safe one.
Count cell_to_open(const explore::HeatMap& map) {
  for (const explore::PointVerdict verdict :
       {explore::PointVerdict::unsafe, explore::PointVerdict::unknown,
        explore::PointVerdict::safe}) {
    const auto found = std::ranges::find(map.cells, verdict, &explore::HeatCell::example_verdict);
    if (found != map.cells.end()) return found - map.cells.begin();
  }
  return 0;
}

/// A map with one axis wraps like text, and each line is labelled with its first value.
Markup map_html(const explore::Grid& grid, const explore::HeatMap& map, HeatCells& cells) {
  const explore::Axis& across = grid.axes()[map.across];
  const Count columns = map.columns.count;
  const Count width = map.down ? columns : std::min(columns, kLongestLine);
  const bool wraps = columns > width;
  const Count lines = ceil_div(std::ssize(map.cells), width);
  const Count opened = cell_to_open(map);
  const Markup panel = cells.panel(map, opened / columns, opened % columns);

  Markup rows;
  std::size_t longest = 0;
  for (Count line = 0; line < lines; ++line) {
    std::string label = wraps ? first_label(across, map.columns, line * width) : "";
    if (map.down) {
      const explore::Axis& down = grid.axes()[*map.down];
      if (!down.whole(0) || line % ceil_div(lines, kMostLabels) == 0)
        label = first_label(down, *map.rows, line);
    }
    longest = std::max(longest, label.size());
    rows += markup("<tr><th>{}</th>", label);
    const Count end = std::min((line + 1) * width, std::ssize(map.cells));
    for (Count index = line * width; index < end; ++index)
      rows += cells.cell(map, index / columns, index % columns, index == opened);
    rows.html += "</tr>\n";
  }
  const std::string title =
      map.down ? fmt::format("{} across, {} down", across.name(), grid.axes()[*map.down].name())
               : fmt::format("Along {}", across.name());
  return section(
      title,
      markup("<div class=\"wide\"><table class=\"heat\" role=\"grid\" aria-label=\"{}\" "
             "style=\"--columns:{};--label:{}ch\">\n{}{}</table></div>{}{}",
             title, width, longest + 1, rows, wraps ? Markup{} : column_labels(across, map.columns),
             HeatCells::legend(map), panel));
}

}  // namespace

Markup heat_figures(const explore::Sweep& sweep, const std::vector<explore::HeatMap>& maps) {
  if (maps.empty()) return {};
  HeatCells cells(sweep);
  Markup sections;
  for (const explore::HeatMap& map : maps) sections += map_html(sweep.grid(), map, cells);
  return markup(
      "<div data-phrases=\"{}\"><p class=\"note\">Pick a cell, by a click or the arrow keys, for "
      "its "
      "findings and the command that repeats it.</p>\n{}</div>\n",
      cells.phrases(), sections);
}

}  // namespace lockstep::reports
