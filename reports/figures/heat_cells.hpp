// HeatCells renders the cells of a sweep's heat maps, and the details of a selected cell.
#pragma once

#include "reports/html/markup.hpp"
#include "reports/html/phrase_book.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::reports {

class HeatCells {
 public:
  explicit HeatCells(const explore::Sweep& sweep) : sweep_(sweep) {}

  /// The `picked` cell gets the keyboard focus when the user tabs into its map.
  Markup cell(const explore::HeatMap& map, Count row, Count column, bool picked);

  /// The panel under a map starts with one cell's details, so that it shows them without a script.
  Markup panel(const explore::HeatMap& map, Count row, Count column);

  static Markup legend(const explore::HeatMap& map);

  /// The cells rendered so far refer to these phrases by number.
  const std::string& phrases() const { return book_.pieces(); }

 private:
  /// A Detail holds a cell's position, counts, findings, example point and that point's command.
  using Detail = std::array<std::string, 5>;

  Detail detail(const explore::HeatMap& map, Count row, Count column);
  std::string command(const explore::HeatCell& cell);

  const explore::Sweep& sweep_;
  PhraseBook book_;
  Count long_commands_ = 0;
};

}  // namespace lockstep::reports
