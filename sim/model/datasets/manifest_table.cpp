#include "sim/model/datasets/manifest_table.hpp"

#include <algorithm>

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/base/value.hpp"
#include "sim/model/datasets/csv_parser.hpp"
#include "sim/model/datasets/manifest_columns.hpp"

namespace lockstep::inline model {
namespace {

/// The comma is tried late because it also appears inside numbers.
constexpr std::string_view kSeparators = "\t;|, ";

struct TableShape {
  char separator = ',';
  Columns columns;
  CsvRow header{.line = 0};  ///< Its line is 0 if the table has no header.
  std::size_t width = 0;
};

std::size_t filled_cells(const CsvRow& row) {
  return static_cast<std::size_t>(
      std::ranges::count_if(row.cells, [](const auto& cell) { return !trimmed(cell).empty(); }));
}

bool is_numeric(std::string_view cell) { return written_count(cell, true).has_value(); }

/// Whether the row is blank or a comment.
bool is_decoration(const CsvRow& row) {
  return row.cells.empty() ||
         (trimmed(row.cell(0)).starts_with('#') && std::ranges::none_of(row.cells, is_numeric));
}

/// Whether the row is one cell of words, such as a title or a footnote, and not a file name.
bool is_prose(const CsvRow& row) {
  if (filled_cells(row) != 1) return false;
  const std::string_view text = trimmed(row.cells.back());
  const std::size_t space = text.rfind(' ');
  return space != text.npos && text.find('.', space) >= text.size() - 1;
}

/// Drops the empty cells at the row's end. If the separator is a space, a run of spaces is one.
CsvRow& tidied(CsvRow& row, char separator) {
  if (separator == ' ') std::erase(row.cells, "");
  while (!row.cells.empty() && trimmed(row.cells.back()).empty()) row.cells.pop_back();
  return row;
}

std::vector<CsvRow> first_rows(std::string_view text, char separator) {
  constexpr std::size_t kRowsSearched = 100;
  constexpr std::size_t kBytesSearched = 1 << 20;
  std::vector<CsvRow> rows;
  CsvParser parser(separator, [&](CsvRow& row) {
    if (rows.size() < kRowsSearched && !tidied(row, separator).cells.empty()) rows.push_back(row);
  });
  parser.add(text.substr(0, kBytesSearched));
  parser.add("\n");
  return rows;
}

/// A row is the header if it has a row-count heading, and a name heading too or a count below.
std::optional<TableShape> shape_by_header(std::string_view text, char separator, bool needs_name,
                                          std::string_view rows_column) {
  const std::vector<CsvRow> rows = first_rows(text, separator);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Columns columns = find_columns(rows[i].cells, rows_column);
    if (!columns.rows) continue;
    const bool counts_follow = i + 1 < rows.size() && is_numeric(rows[i + 1].cell(*columns.rows));
    if (needs_name ? !columns.name : !counts_follow) continue;
    for (std::size_t column = 0; !columns.name && column < rows[i].cells.size(); ++column) {
      const std::string_view below = trimmed(rows[i + 1].cell(column));
      if (!below.empty() && !is_numeric(below)) columns.name = column;
    }
    return TableShape{separator, columns, rows[i], rows[i].cells.size()};
  }
  return {};
}

/// With no header, the first row must be a name and just one number.
std::optional<TableShape> shape_by_content(std::string_view text, char separator) {
  for (const CsvRow& row : first_rows(text, separator)) {
    if (is_decoration(row) || is_prose(row)) continue;
    if (std::ranges::count_if(row.cells, is_numeric) != 1) return {};
    TableShape shape{.separator = separator, .width = row.cells.size()};
    for (std::size_t column = row.cells.size(); column-- > 0;) {
      if (trimmed(row.cells[column]).empty()) continue;
      (is_numeric(row.cells[column]) ? shape.columns.rows : shape.columns.name) = column;
    }
    return shape.columns.name ? std::optional(shape) : std::nullopt;
  }
  return {};
}

TableShape find_shape(std::string_view text, std::string_view origin,
                      std::string_view rows_column) {
  // lockstep's own header is tried first, so that no odd file name can be mistaken for a header.
  if (text.starts_with("name,rows")) {
    if (auto shape = shape_by_header(text, ',', true, rows_column)) return *shape;
  }
  for (const bool needs_name : {true, false}) {
    for (const char separator : kSeparators) {
      if (auto shape = shape_by_header(text, separator, needs_name, rows_column)) return *shape;
    }
  }
  if (!rows_column.empty())
    bad_input("{}: no column of counts is headed {}", origin, in_quotes(rows_column));
  for (const char separator : kSeparators) {
    if (auto shape = shape_by_content(text, separator)) return *shape;
  }
  const std::vector<CsvRow> lines = first_rows(text, '\0');
  if (lines.empty()) bad_input("{}: the manifest lists no files", origin);
  bad_input(
      "{}:{}: cannot tell which column of {} holds the rows; name it with --rows-column, or use "
      "the header name,rows",
      origin, lines[0].line, in_quotes(lines[0].cell(0)));
}

class Table {
 public:
  Table(TableShape shape, std::string_view origin) : shape_(std::move(shape)), origin_(origin) {
    const auto& headings = shape_.header.cells;
    is_ours_ = shape_.separator == ',' && headings.size() >= 2 && headings[0] == "name" &&
               headings[1] == "rows";
    if (const auto rival = shape_.columns.rival_rows) {
      bad_input("{}:{}: both {} and {} may hold the rows; pick one with --rows-column", origin_,
                shape_.header.line, in_quotes(headings[*shape_.columns.rows]),
                in_quotes(headings[*rival]));
    }
  }

  Dataset read(std::string_view text) {
    bool is_set_apart = shape_.header.line == 0;
    CsvParser parser(shape_.separator, [&](CsvRow& row) {
      if (row.line <= shape_.header.line || files_.size() > kMaxListLength) return;
      if (tidied(row, shape_.separator).cells.empty()) is_set_apart = true;
      if (is_decoration(row) || row.cells == shape_.header.cells) return;
      if (is_set_apart && is_prose(row) && !is_numeric(row.cells.back())) return;
      is_set_apart = !add(row);
    });
    parser.add(text);
    if (!parser.finish()) bad_input("{}:{}: a quote is never closed", origin_, parser.line());
    return {.files = std::move(files_),
            .rows_column = std::string(trimmed(shape_.header.cell(*shape_.columns.rows)))};
  }

 private:
  /// Adds the row's file, or returns false if the row is a total.
  bool add(const CsvRow& row) {
    // "a.tar,1,200" must not be read as one row.
    if (row.cells.size() > shape_.width && is_numeric(row.cells[shape_.width])) {
      bad_input("{}:{}: {} is beyond the last column; put a number with commas in quotes", origin_,
                row.line, in_quotes(row.cells[shape_.width]));
    }
    const std::string name = name_in(row);
    const Count rows = count_in(row, *shape_.columns.rows, "rows", kMaxCount);
    if (is_total(name) || is_total(row.cell(0)) || name.empty()) {
      if (!files_.empty() && (rows == total_ || rows == subtotal_)) {
        subtotal_ = 0;
        return false;
      }
      bad_input("{}:{}: {} rows with {} must be a total, but those above add up to {}", origin_,
                row.line, rows, name.empty() ? "no name" : "the name " + in_quotes(name), total_);
    }
    const auto column = shape_.columns.entry;
    const Count entry = column ? count_in(row, *column, "entry", kMaxListLength - 1) : 0;
    const auto flag = shape_.columns.begins_empty;
    files_.push_back({name, rows, static_cast<std::size_t>(entry),
                      flag && count_in(row, *flag, "begins_empty", 1) == 1});
    total_ = saturating_add(total_, rows);
    subtotal_ = saturating_add(subtotal_, rows);
    return true;
  }

  std::string name_in(const CsvRow& row) const {
    if (!shape_.columns.name) return fmt::format("s{}", files_.size());
    std::string_view name = row.cell(*shape_.columns.name);
    // Where `lockstep count` may have written the row, spaces belong to the name.
    if (!is_ours_ || trimmed(row.cell(1)) != row.cell(1)) name = trimmed(name);
    // A leading apostrophe only keeps a spreadsheet from running the name as a formula.
    if (name.starts_with('\'') && name.find_first_of("=+-@\t\r'", 1) == 1) name.remove_prefix(1);
    return std::string(name);
  }

  Count count_in(const CsvRow& row, std::size_t column, std::string_view what, Count max) const {
    const std::string_view cell = trimmed(row.cell(column));
    // Spreadsheets use semicolons where the comma is the decimal mark.
    const auto count = written_count(cell, shape_.separator == ';');
    if (count && *count <= max) return *count;
    bad_input("{}:{}: {} must be a whole number from 0 to {} in plain digits, not {}", origin_,
              row.line, what, max == kMaxCount ? "2^63 - 1" : std::to_string(max), in_quotes(cell));
  }

  TableShape shape_;
  std::string_view origin_;
  bool is_ours_ = false;
  Count total_ = 0;
  Count subtotal_ = 0;
  std::vector<DataFile> files_;
};

}  // namespace

Dataset parse_table_manifest(std::string_view text, std::string_view origin,
                             std::string_view rows_column) {
  return Table(find_shape(text, origin, rows_column), origin).read(text);
}

}  // namespace lockstep::inline model
