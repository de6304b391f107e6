// Most figures are a LaneChart, which has labelled lanes with marks along one axis. CSS places the
// marks by percentage, so text and hatching keep their size in a narrow window.
#pragma once

#include <vector>

#include "reports/html/markup.hpp"
#include "sim/base/arithmetic.hpp"

namespace lockstep::reports {

/// An Ink is a mark's fill. Inks differ in pattern or height as well as in colour.
enum class Ink { solid, thin, pale, dotted, hatched, crossed, fault, rule };

class LaneChart {
 public:
  struct Mark {
    Count from = 0;
    Count to = 0;
    Ink ink = Ink::solid;
    std::string tip;
    std::string text;  ///< This text is written on the mark, if it fits.
  };

  /// The axis runs from `from` to `to`, and marks are clipped to it.
  LaneChart(Count from, Count to) : from_(from), to_(std::max(to, from + 1)) {}

  /// `mark` is merged into the last mark if it continues that mark with the same ink.
  static void append(std::vector<Mark>& marks, Mark mark);

  void add_lane(std::string_view label, const std::vector<Mark>& marks, std::string_view note = "");

  void add_gap();

  /// The ink is added to the legend only if some mark has used it.
  void explain(Ink ink, std::string_view meaning);

  void add_axis(std::string_view unit, const std::vector<std::pair<Count, std::string>>& ticks);

  void add_number_axis(std::string_view unit);

  /// The result holds at most five evenly spaced, round positions on the axis.
  std::vector<Count> round_places(Count unit = 1) const;

  Markup html(std::string_view description) const;

 private:
  double share(Count place) const;

  Count from_;
  Count to_;
  Markup lanes_;
  Markup legend_;
  std::vector<Ink> used_;
};

/// The item shows a swatch and its meaning, and belongs in a list of class `legend`.
Markup legend_item(Ink ink, std::string_view meaning);

std::string_view class_of(Ink ink);

}  // namespace lockstep::reports
