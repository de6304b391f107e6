#include "reports/messages/sweep.hpp"

#include <fmt/format.h>

#include "reports/messages/commands.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

std::string range_words(const explore::Axis& axis, Count first, Count last) {
  std::string from = printable(axis.label(first));
  if (first == last) return from;
  return fmt::format("{}{}{}", from, last == first + 1 ? ", " : " to ",
                     printable(axis.label(last)));
}

double unsafe_share(const explore::CountsBy<explore::PointVerdict>& counts) {
  return static_cast<double>(counts[explore::PointVerdict::unsafe]) /
         static_cast<double>(judged(counts));
}

/// The result lists the axis values whose bins have exactly this share of unsafe points.
std::string values_with(double share, const explore::Axis& axis, const explore::AxisTally& tally) {
  constexpr std::size_t kMostShown = 6;
  const auto chosen = [&](Count bin) {
    return bin < tally.bins.count && judged(tally.verdicts[bin]) > 0 &&
           unsafe_share(tally.verdicts[bin]) == share;
  };
  std::vector<std::string> parts;
  Count hidden = 0;
  for (Count bin = 0; bin < tally.bins.count; ++bin) {
    if (!chosen(bin)) continue;
    const Count first = tally.bins.first(bin);
    while (axis.is_range() && chosen(bin + 1)) ++bin;
    if (parts.size() < kMostShown) {
      parts.push_back(range_words(axis, first, tally.bins.last(bin)));
    } else {
      hidden += tally.bins.last(bin) - first + 1;
    }
  }
  return fmt::format("{}{}", fmt::join(parts, ", "),
                     hidden > 0 ? fmt::format(" and {} more", number(hidden)) : "");
}

/// A remainder pattern is reported only if the unsafe values span at least three strides.
std::string remainder_words(const explore::Axis& axis, const explore::UnsafeSpan& span) {
  if (!axis.is_range() || span.stride < 2 || (span.most - span.least) / span.stride < 3) return "";
  const Count first = *axis.whole(span.least);
  const Count modulus = *axis.whole(span.least + span.stride) - first;
  return fmt::format("unsafe only where {} % {} is {}", axis.name(), modulus, first % modulus);
}

/// The result holds the first and the last valid job, if each is within kMostTries of its end.
std::vector<Job> end_jobs(const explore::Grid& grid) {
  constexpr Count kMostTries = 64;
  std::vector<Job> jobs;
  for (const bool from_end : {false, true}) {
    for (Count i = 0; i < std::min(grid.points(), kMostTries); ++i) {
      try {
        jobs.emplace_back(grid.scenario(grid.place(from_end ? grid.points() - 1 - i : i)));
        break;
      } catch (const InputError&) {
        continue;
      }
    }
  }
  return jobs;
}

}  // namespace

std::string pattern_words(const explore::Axis& axis, const explore::AxisTally& tally) {
  if (std::string words = remainder_words(axis, tally.unsafe); !words.empty()) return words;
  double least = 1;
  double most = 0;
  for (const explore::CountsBy<explore::PointVerdict>& counts : tally.verdicts) {
    if (judged(counts) == 0) continue;
    least = std::min(least, unsafe_share(counts));
    most = std::max(most, unsafe_share(counts));
  }
  if (least >= most || percent(least) == percent(most)) return "";
  const auto at = [&](double share) {
    const std::string how = share == 0 ? "never" : share == 1 ? "always" : percent(share);
    return fmt::format("{} unsafe at {}", how, values_with(share, axis, tally));
  };
  return fmt::format("{}; {}", at(least), at(most));
}

std::string unsafe_values_words(const explore::Axis& axis, const explore::Tally& tally) {
  constexpr Count kMostListed = 12;
  std::vector<std::string> parts;
  Count hidden = tally.verdicts[explore::PointVerdict::unsafe];
  for (const auto& [first, last] : tally.unsafe) {
    if (axis.is_range()) {
      if (std::ssize(parts) == kMostListed / 2) break;
      parts.push_back(range_words(axis, first, last));
      hidden -= last - first + 1;
      continue;
    }
    for (Count index = first; index <= last && std::ssize(parts) < kMostListed; ++index, --hidden)
      parts.push_back(range_words(axis, index, index));
  }
  const std::string remainder = remainder_words(axis, tally.axes[0].unsafe);
  return fmt::format("unsafe at {}{}{}{}", fmt::join(parts, ", "),
                     hidden > 0 ? fmt::format(" and {} more", number(hidden)) : "",
                     remainder.empty() ? "" : "; ", remainder);
}

std::string point_command(const explore::Sweep& sweep, Count point) {
  if (sweep.script()) return script_command(sweep.script()->job(sweep.grid().place(point)));
  return scenario_command(name_of(sweep.method().by), sweep.scenario(point), sweep.method().policy);
}

std::string place_words(const explore::Grid& grid, const explore::Place& place) {
  std::string words;
  for (std::size_t i = 0; i < place.size(); ++i) {
    const explore::Axis& axis = grid.axes()[i];
    words +=
        fmt::format("{}{}={}", i == 0 ? "" : " ", axis.name(), printable(axis.label(place[i])));
  }
  return words;
}

std::string invalid_points_line(const explore::Tally& tally) {
  const Count invalid = tally.verdicts[explore::PointVerdict::invalid];
  return fmt::format("{} of {} {} not valid: {}", number(invalid),
                     counted(tally.verdicts.total(), "point"), invalid == 1 ? "is" : "are",
                     tally.invalid.front().reason);
}

std::string varied_words(const explore::Grid& grid) {
  std::vector<std::string> varied;
  for (const explore::Axis& axis : grid.axes()) varied.push_back(printable(axis.text()));
  return fmt::format("{}", fmt::join(varied, " "));
}

bool asks_about_cost(const explore::Grid& grid) {
  bool asks = false;
  for (const Key key : kCostKeys)
    asks |= grid.base().given.contains(key) || grid.axis(key) != nullptr;
  return asks;
}

Assumptions sweep_assumptions(const explore::Sweep& sweep) {
  const explore::Grid& grid = sweep.grid();
  Assumptions assumed{{"varied", varied_words(grid)}};
  if (sweep.script()) {
    assumed.push_back({"script", printable(shell_command(sweep.script()->base().command))});
    return assumed;
  }
  if (sweep.method().by == Runner::ring) {
    assumed.push_back({"ring", "a sum, in which a tile's data is visible before its signal"});
    return assumed;
  }
  const std::vector<Job> jobs = end_jobs(grid);
  if (jobs.empty()) return assumed;
  const Assumptions last = assumptions(jobs.back());
  for (Assumption& first : assumptions(jobs.front())) {
    const auto same = std::ranges::find(last, first.topic, &Assumption::topic);
    if (same == last.end() || same->words != first.words) first.words += " (at the first point)";
    assumed.push_back(std::move(first));
  }
  return assumed;
}

}  // namespace lockstep::reports
