// Splits delimited text into rows and cells, by RFC 4180 and as leniently as a spreadsheet.
#pragma once

#include <lockstep/core/shape.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

struct TableRow {
  std::vector<std::string> cells;  ///< Without the empty ones at the end, so a blank row has none.
  Count line = 0;
  bool is_unclosed = false;  ///< A quote in it is never closed.

  std::string_view cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
  }
};

class TableReader {
 public:
  /// A space as the separator stands for any run of spaces.
  TableReader(std::string_view text, char separator) : text_(text), separator_(separator) {}

  /// False at the end.
  bool next(TableRow& row);

 private:
  std::string next_cell(TableRow& row);

  std::string_view text_;
  char separator_;
  Count line_ = 1;
};

}  // namespace lockstep
