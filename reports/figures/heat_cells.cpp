#include "reports/figures/heat_cells.hpp"

#include <fmt/format.h>

#include "reports/messages/sweep.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

/// Once the phrase book passes these sizes in bytes, cells lose their command and then their text.
constexpr std::size_t kRoomForCommands = 1'000'000;
constexpr std::size_t kRoomForWords = 1'250'000;

constexpr std::size_t kLongestCommand = 20'000;
constexpr Count kMostLongCommands = 8;

struct Look {
  std::string_view name;
  std::string_view meaning;
};

/// A cell's square grows with the unsafe share, so that the share can be read without colour.
constexpr auto kLooks = std::to_array<Look>({{"clear", "safe"},
                                             {"u1", "up to 5% unsafe"},
                                             {"u2", "up to 25% unsafe"},
                                             {"u3", "up to 60% unsafe"},
                                             {"u4", "over 60% unsafe"},
                                             {"u5", "unsafe"},
                                             {"dotted", "some unknown"},
                                             {"void", "not valid"}});

std::string_view look_of(const explore::HeatCell& cell) {
  if (cell.example_verdict == explore::PointVerdict::safe) return "clear";
  if (cell.example_verdict == explore::PointVerdict::unknown) return "dotted";
  if (!explore::is_judged(cell.example_verdict)) return "void";
  const Count unsafe = cell.verdicts[explore::PointVerdict::unsafe];
  const Count valid = judged(cell.verdicts);
  if (unsafe == valid) return "u5";
  const double share = static_cast<double>(unsafe) / static_cast<double>(valid);
  return share <= 0.05 ? "u1" : share <= 0.25 ? "u2" : share <= 0.6 ? "u3" : "u4";
}

std::string verdicts_words(const explore::HeatCell& cell) {
  if (cell.verdicts.total() == 1) return capitalised(std::string(name_of(cell.example_verdict)));
  std::vector<std::string> parts;
  cell.verdicts.for_each([&](explore::PointVerdict verdict, Count points) {
    parts.push_back(fmt::format("{} {}", number(points), name_of(verdict)));
  });
  return listed(parts);
}

std::string findings_words(const explore::HeatCell& cell) {
  std::vector<std::string> parts;
  for (const FindingId id : cell.errors) parts.emplace_back(name_of(id));
  for (const Promise id : cell.broken) parts.push_back(fmt::format("broken {}", name_of(id)));
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// A bin reads as "8" or "8 to 64".
std::string bin_words(const explore::Axis& axis, const explore::Bins& bins, Count bin) {
  const auto label = [&](Count index) { return shortened(printable(axis.label(index)), 40); };
  const std::string first = label(bins.first(bin));
  return bins.first(bin) == bins.last(bin) ? first : first + " to " + label(bins.last(bin));
}

}  // namespace

std::string HeatCells::command(const explore::HeatCell& cell) {
  if (!explore::is_judged(cell.example_verdict)) return "";
  // Commands with many sources are slow to build, so none is built after a few were too long.
  if (book_.bytes() < kRoomForCommands && long_commands_ < kMostLongCommands) {
    std::string words = point_command(sweep_, cell.example);
    if (words.size() <= kLongestCommand) return words;
    ++long_commands_;
  }
  return "# Too long for this page: give those values to the sweep's own scenario.";
}

HeatCells::Detail HeatCells::detail(const explore::HeatMap& map, Count row, Count column) {
  const auto along = [&](std::size_t index, const explore::Bins& bins, Count bin) {
    const explore::Axis& axis = sweep_.grid().axes()[index];
    return fmt::format("{} {}", axis.name(), bin_words(axis, bins, bin));
  };
  const explore::HeatCell& cell = map.cell(row, column);
  const bool needs_example = cell.verdicts.total() > 1;
  return {along(map.across, map.columns, column) +
              (map.down ? ", " + along(*map.down, *map.rows, row) : ""),
          verdicts_words(cell), findings_words(cell),
          needs_example ? fmt::format("First {}: {}", name_of(cell.example_verdict),
                                      shortened(point_words(sweep_.grid(), cell.example), 400))
                        : "",
          command(cell)};
}

Markup HeatCells::cell(const explore::HeatMap& map, Count row, Count column, bool picked) {
  std::string numbers = book_.phrase("This page has no room for more: see --format csv.");
  if (book_.bytes() < kRoomForWords) {
    const auto [where, verdicts, findings, example, repeat] = detail(map, row, column);
    numbers = book_.words(where);
    for (const std::string& part : {book_.phrase(verdicts), book_.phrase(findings),
                                    book_.words(example), book_.words(repeat)}) {
      numbers += ',' + part;
    }
  }
  return markup(R"(<td class="{}" data-says="{}"{}></td>)", look_of(map.cell(row, column)), numbers,
                Markup{picked ? R"( tabindex="0")" : ""});
}

Markup HeatCells::panel(const explore::HeatMap& map, Count row, Count column) {
  const auto [where, verdicts, findings, example, repeat] = detail(map, row, column);
  return markup(
      "<div class=\"detail\" aria-live=\"polite\"><b>{}</b><span>{}</span><code>{}</code>"
      "<p class=\"note\">{}</p><pre class=\"command\" tabindex=\"0\">{}</pre></div>\n",
      where, verdicts, findings, example, repeat);
}

Markup HeatCells::legend(const explore::HeatMap& map) {
  Markup items;
  for (const Look& look : kLooks) {
    const auto has_look = [&](const explore::HeatCell& cell) { return look_of(cell) == look.name; };
    if (std::ranges::any_of(map.cells, has_look))
      items += markup(R"(<li><span class="square {}"></span>{}</li>)", look.name, look.meaning);
  }
  return markup("<ul class=\"legend\">{}</ul>\n", items);
}

}  // namespace lockstep::reports
