// What the cells of a sweep's heat maps look like, and what each says when it is picked.
#pragma once

#include "reports/html/markup.hpp"
#include "reports/html/phrase_book.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::reports {

class HeatCells {
 public:
  explicit HeatCells(const explore::Sweep& sweep) : sweep_(sweep) {}

  /// A table cell. The one that is `picked` is where the keyboard enters its map.
  Markup cell(const explore::HeatMap& map, Count row, Count column, bool picked);

  /// The panel under a map, filled in for one cell so that it needs no script to begin with.
  Markup panel(const explore::HeatMap& map, Count row, Count column);

  static Markup legend(const explore::HeatMap& map);

  /// What the cells so far refer to.
  const std::string& phrases() const { return book_.pieces(); }

 private:
  /// Where the cell is, its counts, its findings, its example, and the command for that.
  using Detail = std::array<std::string, 5>;

  Detail detail(const explore::HeatMap& map, Count row, Count column);
  std::string command(const explore::HeatCell& cell);

  const explore::Sweep& sweep_;
  PhraseBook book_;
  Count long_commands_ = 0;
};

}  // namespace lockstep::reports
