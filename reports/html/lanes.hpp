// The chart that most pictures are: labelled lanes with marks along one axis. It is laid out by CSS
// in shares of the width, so its text and hatching keep their size in a narrow window.
#pragma once

#include <vector>

#include "reports/html/markup.hpp"
#include "sim/base/arithmetic.hpp"

namespace lockstep::reports {

/// How a mark is filled. Each differs from the others in pattern or height as well as colour.
enum class Ink { solid, thin, pale, dotted, hatched, crossed, fault, rule };

class LaneChart {
 public:
  struct Mark {
    Count from = 0;
    Count to = 0;
    Ink ink = Ink::solid;
    std::string tip;
    std::string text;  ///< Written on it, where it fits.
  };

  /// The axis runs from `from` to `to`, and marks are cut to it.
  LaneChart(Count from, Count to) : from_(from), to_(std::max(to, from + 1)) {}

  /// Joins `mark` to the last one if it continues it and looks the same.
  static void append(std::vector<Mark>& marks, Mark mark);

  void add_lane(std::string_view label, const std::vector<Mark>& marks, std::string_view note = "");

  /// Space before the next lane.
  void add_gap();

  /// Names an ink in the legend, if some mark has used it.
  void explain(Ink ink, std::string_view meaning);

  /// `unit` names the axis.
  void add_axis(std::string_view unit, const std::vector<std::pair<Count, std::string>>& ticks);

  /// With ticks at round numbers.
  void add_number_axis(std::string_view unit);

  /// Multiples of a round step that lie on the axis, at most five.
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

/// A swatch and its meaning, as an item of a list of class `legend`.
Markup legend_item(Ink ink, std::string_view meaning);

std::string_view class_of(Ink ink);

}  // namespace lockstep::reports
