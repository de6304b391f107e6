#include "reports/html/lanes.hpp"

#include <algorithm>

#include "reports/messages/words.hpp"

namespace lockstep::reports {
namespace {

/// An axis has little room, so large numbers are shortened to "12k" or "1.5M".
std::string brief_number(Count value) {
  constexpr std::string_view kPrefixes = "kMGTPE";
  if (value < 10'000) return number(value);
  std::size_t prefix = 0;
  for (; value >= 1'000'000; value /= 1000) ++prefix;
  return fmt::format("{:g}{}", static_cast<double>(value) / 1000, kPrefixes[prefix]);
}

}  // namespace

std::string_view class_of(Ink ink) {
  constexpr auto kClasses =
      names("solid", "thin", "pale", "dotted", "hatched", "crossed", "fault", "rule");
  return kClasses[static_cast<std::size_t>(ink)];
}

Markup legend_item(Ink ink, std::string_view meaning) {
  return markup(R"(<li><span><i class="{}"></i></span>{}</li>)", class_of(ink), meaning);
}

void LaneChart::append(std::vector<Mark>& marks, Mark mark) {
  if (!marks.empty() && marks.back().to == mark.from && marks.back().ink == mark.ink) {
    marks.back().to = mark.to;
  } else {
    marks.push_back(std::move(mark));
  }
}

double LaneChart::share(Count place) const {
  return 100 * static_cast<double>(std::clamp(place, from_, to_) - from_) /
         static_cast<double>(to_ - from_);
}

void LaneChart::add_lane(std::string_view label, const std::vector<Mark>& marks,
                         std::string_view note) {
  Markup drawn;
  for (const auto& [from, to, ink, tip, text] : marks) {
    if (to < from_ || from > to_ || (to == from_ && from < to)) continue;
    if (std::ranges::find(used_, ink) == used_.end()) used_.push_back(ink);
    drawn += markup(R"(<i class="{}" style="--x:{:.4g}%;--w:{:.4g}%"{}>{}</i>)", class_of(ink),
                    share(from), share(to) - share(from),
                    tip.empty() ? Markup{} : markup(R"( title="{}")", tip), text);
  }
  lanes_ += markup("<b>{}</b><div>{}</div><span>{}</span>\n", label, drawn, note);
}

void LaneChart::add_gap() { lanes_.html += "<hr>"; }

void LaneChart::explain(Ink ink, std::string_view meaning) {
  if (std::ranges::find(used_, ink) != used_.end()) legend_ += legend_item(ink, meaning);
}

void LaneChart::add_axis(std::string_view unit,
                         const std::vector<std::pair<Count, std::string>>& ticks) {
  Markup drawn;
  for (const auto& [place, words] : ticks)
    drawn += markup(R"(<small style="--x:{:.4g}%">{}</small>)", share(place), words);
  lanes_ += markup("<b>{}</b><div class=\"axis\">{}</div><span></span>\n", unit, drawn);
}

std::vector<Count> LaneChart::round_places(Count unit) const {
  constexpr std::array<Count, 3> kMultiples{1, 2, 5};
  Count step = unit;
  for (std::size_t tried = 1; (to_ - from_) / step > 4; ++tried) {
    if (tried % kMultiples.size() == 0) unit *= 10;
    step = unit * kMultiples[tried % kMultiples.size()];
  }
  std::vector<Count> places;
  for (Count index = ceil_div(from_, step); index <= to_ / step; ++index)
    places.push_back(index * step);
  return places;
}

void LaneChart::add_number_axis(std::string_view unit) {
  std::vector<std::pair<Count, std::string>> ticks;
  for (const Count place : round_places()) ticks.emplace_back(place, brief_number(place));
  add_axis(unit, ticks);
}

Markup LaneChart::html(std::string_view description) const {
  return markup(
      "<div class=\"lanes\" role=\"group\" aria-label=\"{}\">\n{}</div><ul "
      "class=\"legend\">{}</ul>\n",
      description, lanes_, legend_);
}

}  // namespace lockstep::reports
