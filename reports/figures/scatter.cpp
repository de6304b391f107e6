#include "reports/figures/scatter.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::reports {
namespace {

constexpr double kLeft = 70;
constexpr double kRight = 890;
constexpr double kTop = 24;
constexpr double kBottom = 330;
constexpr int kTicks = 5;

class Scale {
 public:
  Scale(const std::vector<Dot>& dots, double Dot::*value, double from, double to)
      : from_(from), to_(to) {
    const auto [least, most] = std::ranges::minmax_element(dots, {}, value);
    const double margin = std::max(0.06 * std::log((*most).*value / (*least).*value), 0.02);
    low_ = std::log((*least).*value) - margin;
    high_ = std::log((*most).*value) + margin;
  }

  double place(double value) const {
    return from_ + (to_ - from_) * (std::log(value) - low_) / (high_ - low_);
  }

  /// Ticks are evenly spread, and then rounded in the unit that they are shown in.
  double tick(int index, double (*unit_of)(double)) const {
    const double value = std::exp(low_ + (high_ - low_) * (index + 0.5) / kTicks);
    const double unit = unit_of != nullptr ? unit_of(value) : 1;
    const double grain =
        unit *
        std::pow(10, std::floor(std::log10(value / unit * std::min((high_ - low_) / kTicks, 1.0))));
    return std::round(value / grain) * grain;
  }

 private:
  double from_;
  double to_;
  double low_ = 0;
  double high_ = 0;
};

}  // namespace

Markup scatter(std::vector<Dot> dots, ScatterAxis across, ScatterAxis up) {
  std::erase_if(dots, [](const Dot& dot) { return dot.x <= 0 || dot.y <= 0; });
  if (dots.empty()) return {};
  const Scale xs(dots, &Dot::x, kLeft, kRight);
  const Scale ys(dots, &Dot::y, kBottom, kTop);

  Markup grid = markup(
      R"(<text x="{}" y="372" text-anchor="end">{} (log scale)</text><text x="0" y="12">{} (log scale)</text>)",
      kRight, across.name, up.name);
  for (int tick = 0; tick < kTicks; ++tick) {
    const double x = xs.tick(tick, across.unit_of);
    const double y = ys.tick(tick, up.unit_of);
    grid += markup(
        R"(<path d="M{0:.0f} {1}V{2}M{3} {4:.0f}H{5}"/><text x="{0:.0f}" y="350" text-anchor="middle">{6}</text><text x="62" y="{4:.0f}" dy="4" text-anchor="end">{7}</text>)",
        xs.place(x), kTop, kBottom, kLeft, ys.place(y), kRight, across.words(x), up.words(y));
  }

  // Numbered dots are drawn last, and the lowest number on top.
  std::ranges::stable_sort(dots, {}, [](const Dot& dot) {
    return dot.number == 0 ? std::pair(0, Count{0}) : std::pair(1, -dot.number);
  });
  Markup marks;
  for (const Dot& dot : dots) {
    const Markup mark =
        dot.number > 0
            ? markup(R"(<circle class="numbered" r="11"/><text dy="4">{}</text>)", dot.number)
            : Markup{dot.tone == Verdict::safe ? R"(<circle r="4"/>)"
                                               : R"(<path d="M-4-4L4 4M4-4L-4 4"/>)"};
    marks += markup(
        "<g class=\"dot {}\" transform=\"translate({:.0f} {:.0f})\"><title>{}</title>{}</g>\n",
        name_of(dot.tone), xs.place(dot.x), ys.place(dot.y), dot.title, mark);
  }
  return markup(
      "<div class=\"wide\"><svg class=\"scatter\" viewBox=\"0 0 900 380\" role=\"img\" "
      "aria-label=\"{} against {}\"><g class=\"axes\">{}</g>\n{}</svg></div>\n",
      up.name, across.name, grid, marks);
}

}  // namespace lockstep::reports
