// Splits delimited text into rows and cells, for data and manifests alike.
#pragma once

#include <exception>
#include <functional>
#include <lockstep/core/shape.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace lockstep::inline model {

struct CsvRow {
  std::vector<std::string> cells;  ///< A blank line has none.
  Count line = 1;                  ///< The line on which the row begins.

  std::string_view cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
  }
};

/// Reads as pandas and Python's csv do: a quote is special only at the start of a field.
class CsvParser {
 public:
  using Visit = std::function<void(CsvRow&)>;

  CsvParser(char separator, Visit visit);
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser();

  /// Visits each row that the text completes.
  void add(std::string_view text);

  /// Visits a last row that has no line break. Returns false if a quote in it is never closed.
  [[nodiscard]] bool finish();

  Count line() const { return row_.line; }

 private:
  static void end_cell(void* text, std::size_t size, void* self);
  static void end_row(int line_break, void* self);
  void add_line(std::string_view text);
  std::size_t parse(std::string_view text);

  std::unique_ptr<csv_parser> parser_;
  char separator_;
  Visit visit_;
  CsvRow row_;
  Count breaks_in_row_ = 0;
  int last_break_ = 0;
  bool continues_cell_ = false;
  bool line_is_blank_ = true;
  std::exception_ptr failure_;  ///< What the visitor threw, which must not pass through C.
};

}  // namespace lockstep::inline model
