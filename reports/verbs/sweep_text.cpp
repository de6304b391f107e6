#include <numeric>

#include "reports/figures/heat_figures.hpp"
#include "reports/figures/shapes_figure.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/sweep.hpp"
#include "reports/verbs/measures.hpp"
#include "reports/verbs/sections.hpp"
#include "reports/verbs/sweep_report.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

using fmt::format;
using Row = std::vector<std::string>;

Count not_skipped(const explore::Tally& tally) {
  return tally.verdicts.total() - tally.verdicts[explore::PointVerdict::skipped];
}

std::string sweep_headline(const explore::Sweep& sweep, const explore::SweepResult& result) {
  const explore::Tally& tally = result.tally;
  const Count points = not_skipped(tally);
  const std::vector<explore::Axis>& axes = sweep.grid().axes();
  const char* noun = axes.size() > 1            ? "point"
                     : sweep.row_counts()       ? "size"
                     : axes[0].places_restart() ? "restart"
                                                : "point";
  const std::string all = counted(points, noun);
  if (result.interrupted) {
    return format("{}: interrupted after {} of {}, with {} unsafe",
                  result.verdict() == Verdict::unsafe ? "UNSAFE" : "UNKNOWN",
                  number(tally.verdicts.total()), counted(sweep.grid().points(), noun),
                  number(tally.verdicts[explore::PointVerdict::unsafe]));
  }
  if (points == 0) return "UNKNOWN: every point was skipped";
  const auto some = [&](std::string_view title, explore::PointVerdict verdict,
                        std::string_view what) {
    const Count count = tally.verdicts[verdict];
    return format("{}: {} of {} ({}) {} {}", title, number(count), all, percent(count, points),
                  count == 1 ? "is" : "are", what);
  };
  if (tally.verdicts[explore::PointVerdict::unsafe] > 0)
    return some("UNSAFE", explore::PointVerdict::unsafe, "unsafe");
  if (tally.verdicts[explore::PointVerdict::unknown] > 0)
    return some("UNKNOWN", explore::PointVerdict::unknown, "unknown");
  if (!tally.invalid.empty()) return some("UNKNOWN", explore::PointVerdict::invalid, "not valid");
  std::vector<std::string> allowed;
  tally.allowed.for_each([&](FindingId id, Count count) {
    allowed.push_back(format("{} at {}", name_of(id), number(count)));
  });
  if (!allowed.empty()) {
    return format("ALLOWED: the job hangs or fails, but that was allowed: {} of {}",
                  listed(allowed), all);
  }
  return format("SAFE: at {}{}{}", points == 1 ? "" : "all ", all,
                sweep.method().promises ? ", with every promise kept" : "");
}

/// The odds read like "1 size in 1,024".
std::string odds_words(Count some, Count points) {
  if (some == 0 || some == points) return some == 0 ? "no size" : "every size";
  const Count common = std::gcd(some, points);
  return format("{} in {}", counted(some / common, "size"), number(points / common));
}

std::string failing_words(const explore::Tally& tally) {
  const Count points = not_skipped(tally);
  const Count unsafe = tally.verdicts[explore::PointVerdict::unsafe];
  const Count unjudged = points - unsafe - tally.verdicts[explore::PointVerdict::safe];
  if (unjudged == 0) return "fails for " + odds_words(unsafe, points);
  if (unsafe == 0) return "could not be judged for " + odds_words(unjudged, points);
  return format("fails for {}, and could not be judged for {}", odds_words(unsafe, points),
                odds_words(unjudged, points));
}

std::string odds_text(const explore::Sweep& sweep, const explore::Tally& tally) {
  const std::optional<explore::RowCountRange>& range = sweep.row_counts();
  if (!range || tally.verdicts.total() < sweep.grid().points()) return "";
  const std::string sizes = format("a last source of {} to {} rows", number(range->first),
                                   number(range->first + range->sizes - 1));
  if (!range->whole_period) {
    return "\n" +
           paragraph("",
                     format("This job has no period, so only {} was covered. In that range it {}.",
                            sizes, failing_words(tally)));
  }
  const char* extent =
      range->exact_odds ? "one whole period, after which the batches repeat"
                        : "the longest period of any point, so the odds are rough for the others";
  return "\n" + paragraph("", format("The job {}. That covers {}: {}.", failing_words(tally), sizes,
                                     extent));
}

/// Shares are of the points that were not skipped.
std::string share_words(const explore::Tally& tally, Count count) {
  return percent(count, std::max<Count>(not_skipped(tally), 1));
}

std::string counts_text(const explore::Tally& tally) {
  const Count points = tally.verdicts.total();
  std::vector<Row> rows;
  const auto row = [&](std::string name, Count count) {
    rows.push_back({std::move(name), number(count), share_words(tally, count)});
  };
  const auto detail = [&](std::string_view note) {
    return [&, note](auto id, Count count) { row(format("  {}{}", name_of(id), note), count); };
  };
  tally.verdicts.for_each([&](explore::PointVerdict verdict, Count count) {
    if (verdict == explore::PointVerdict::skipped)
      return rows.push_back({"skipped", number(count), ""});
    row(std::string(name_of(verdict)), count);
    if (verdict == explore::PointVerdict::unknown) tally.unknown_reasons.for_each(detail(""));
    if (verdict != explore::PointVerdict::unsafe) return;
    tally.errors.for_each(detail(""));
    tally.broken.for_each(detail(" (a broken promise)"));
  });
  return tally.verdicts[explore::PointVerdict::safe] == points ? "" : "\n" + columns("  ", rows);
}

std::string pattern_text(const explore::Grid& grid, const explore::Tally& tally) {
  const Count unsafe = tally.verdicts[explore::PointVerdict::unsafe];
  if (unsafe == 0 || unsafe == tally.verdicts.total()) return "";
  std::size_t width = 0;
  for (const explore::Axis& axis : grid.axes()) width = std::max(width, axis.name().size());
  std::string text = "\nPattern\n";
  for (std::size_t i = 0; i < grid.axes().size(); ++i) {
    const explore::Axis& axis = grid.axes()[i];
    if (axis.size() == 1) continue;
    const std::string words = axis.size() == grid.points() ? unsafe_values_words(axis, tally)
                                                           : pattern_words(axis, tally.axes[i]);
    text += paragraph(format("  {:<{}}  ", axis.name(), width),
                      words.empty() ? "about the same share is unsafe throughout" : words);
  }
  return text;
}

std::string best_text(const explore::Sweep& sweep, const explore::Tally& tally) {
  if (tally.best.empty() || sweep.method().by == Runner::ring) return "";
  if (sweep.row_counts() && tally.verdict() == Verdict::safe) return "";
  if (sweep.grid().axes().back().places_restart()) return "";
  if (compares_shapes(sweep) && asks_about_cost(sweep.grid()))
    return frontier_text(sweep, tally.frontier);
  const explore::Grid& grid = sweep.grid();
  std::vector<Row> rows(1);
  for (const explore::Axis& axis : grid.axes()) rows[0].emplace_back(axis.name());
  rows[0].insert(rows[0].end(), {"unread", "repeated", "warnings", "batches"});
  for (const explore::Point& point : tally.best) {
    const explore::Place place = grid.place(point.index);
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < place.size(); ++i)
      row.push_back(printable(grid.axes()[i].label(place[i])));
    for (const Count count : {point.unread, point.repeated})
      row.push_back(point.counted && !point.sampled ? number(count)
                    : sweep.script()                ? "not known"
                                                    : "random");
    for (const Count count : {point.warnings, point.most_batches}) row.push_back(number(count));
  }
  return "\nBest safe points\n" + columns("  ", rows);
}

std::string invalid_text(const explore::Grid& grid, const explore::Tally& tally) {
  std::string text = tally.invalid.empty() ? "" : "\nNot valid\n";
  for (const explore::InvalidPoints& kind : tally.invalid) {
    text += paragraph("  - ", format("{}, from {}: {}", counted(kind.points, "point"),
                                     point_words(grid, kind.first), kind.reason));
  }
  return text;
}

std::string first_unsafe_text(const explore::Sweep& sweep, const explore::Tally& tally) {
  constexpr std::size_t kLongestCommand = 4000;
  if (tally.unsafe.empty()) return "";
  const Count point = tally.unsafe[0].first;
  const std::string command = point_command(sweep, point);
  return format("\nFirst unsafe point: {}\n  {}\n", point_words(sweep.grid(), point),
                command.size() <= kLongestCommand
                    ? command
                    : "Its scenario is long: see first_unsafe in --format json.");
}

Markup counts_html(const explore::Tally& tally) {
  std::vector<Tile> each;
  const auto add = [&](auto id, Count count) {
    each.push_back({number(count), name_of(id) == "skipped" ? "skipped: no such shape"
                                                            : format("{} ({})", name_of(id),
                                                                     share_words(tally, count))});
  };
  tally.verdicts.for_each(add);
  tally.errors.for_each(add);
  tally.broken.for_each(add);
  tally.unknown_reasons.for_each(add);
  return tiles(each);
}

}  // namespace

std::string sweep_text(const explore::Sweep& sweep, const explore::SweepResult& result) {
  const explore::Tally& tally = result.tally;
  return format("{}\n{}{}{}{}{}{}{}", sweep_headline(sweep, result), odds_text(sweep, tally),
                counts_text(tally), pattern_text(sweep.grid(), tally), best_text(sweep, tally),
                invalid_text(sweep.grid(), tally), assumptions_text(sweep_assumptions(sweep)),
                first_unsafe_text(sweep, tally));
}

std::string sweep_html(const explore::Sweep& sweep, const explore::SweepResult& result) {
  const explore::Tally& tally = result.tally;
  const Markup repeat =
      tally.unsafe.empty() ? Markup{} : command_html(point_command(sweep, tally.unsafe[0].first));
  return (banner(result.verdict(), sweep_headline(sweep, result)) +
          markup("<p>{}</p>", odds_text(sweep, tally)) + counts_html(tally) +
          shapes_figure(sweep, result) + paragraphs_html(pattern_text(sweep.grid(), tally)) +
          heat_figures(sweep, result.heat_maps) +
          paragraphs_html((compares_shapes(sweep) ? "" : best_text(sweep, tally)) +
                          invalid_text(sweep.grid(), tally)) +
          assumptions_html(sweep_assumptions(sweep)) + section("First unsafe point", repeat))
      .html;
}

}  // namespace lockstep::reports
