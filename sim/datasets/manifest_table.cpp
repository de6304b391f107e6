#include "sim/datasets/manifest_table.hpp"

#include <algorithm>

#include "sim/datasets/manifest_words.hpp"
#include "sim/datasets/table_reader.hpp"
#include "sim/support/arithmetic.hpp"
#include "sim/support/error.hpp"
#include "sim/support/text.hpp"
#include "sim/support/value.hpp"

namespace lockstep {
namespace {

/// The comma comes late because it also stands inside numbers.
constexpr std::string_view kSeparators = "\t;|, ";

struct TableShape {
  char separator = ',';
  Columns columns;
  TableRow header;  ///< On line 0 if there is none.
  std::size_t width = 0;
};

std::size_t filled_cells(const TableRow& row) {
  return static_cast<std::size_t>(
      std::ranges::count_if(row.cells, [](const auto& cell) { return !trimmed(cell).empty(); }));
}

bool is_numeric(std::string_view cell) { return written_count(cell, true).has_value(); }

/// A comment, or a rule or fence from Markdown.
bool is_decoration(const TableRow& row) {
  const auto is_rule = [](const std::string& cell) {
    return cell.find_first_not_of("-=:+` ") == cell.npos;
  };
  return std::ranges::all_of(row.cells, is_rule) ||
         (trimmed(row.cell(0)).starts_with('#') && std::ranges::none_of(row.cells, is_numeric));
}

/// Words alone in a row, as a title or a footnote is, and not a file's name.
bool is_prose(const TableRow& row) {
  if (filled_cells(row) != 1) return false;
  const std::string_view text = trimmed(row.cells.back());
  const std::size_t space = text.rfind(' ');
  return space != text.npos && text.find('.', space) >= text.size() - 1;
}

std::vector<TableRow> first_rows(std::string_view text, char separator) {
  constexpr std::size_t kRowsSearched = 100;
  std::vector<TableRow> rows;
  TableReader reader(text, separator);
  for (TableRow row; rows.size() < kRowsSearched && reader.next(row);) {
    if (!row.cells.empty()) rows.push_back(row);
  }
  return rows;
}

/// A heading for the rows makes a header if it has one for names beside it, or a count below it.
std::optional<TableShape> shape_by_header(std::string_view text, char separator, bool needs_name) {
  const std::vector<TableRow> rows = first_rows(text, separator);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Columns columns = find_columns(rows[i].cells);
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
  for (const TableRow& row : first_rows(text, separator)) {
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

TableShape find_shape(std::string_view text, std::string_view origin) {
  // First, so that no odd name in a file of ours can pass for a header.
  if (text.starts_with("name,rows")) {
    if (auto shape = shape_by_header(text, ',', true)) return *shape;
  }
  for (const bool needs_name : {true, false}) {
    for (const char separator : kSeparators) {
      if (auto shape = shape_by_header(text, separator, needs_name)) return *shape;
    }
  }
  for (const char separator : kSeparators) {
    if (auto shape = shape_by_content(text, separator)) return *shape;
  }
  const std::vector<TableRow> lines = first_rows(text, '\0');
  if (lines.empty()) bad_input("{}: the manifest lists no files", origin);
  bad_input("{}:{}: cannot tell which column of {} holds the rows; use the header name,rows",
            origin, lines[0].line, in_quotes(lines[0].cell(0)));
}

class Table {
 public:
  Table(TableShape shape, std::string_view origin) : shape_(std::move(shape)), origin_(origin) {
    const auto& headings = shape_.header.cells;
    is_ours_ = shape_.separator == ',' && headings.size() >= 2 && headings[0] == "name" &&
               headings[1] == "rows";
    if (const auto rival = shape_.columns.rival_rows) {
      bad_input("{}:{}: both {} and {} may hold the rows; rename one", origin_, shape_.header.line,
                in_quotes(headings[*shape_.columns.rows]), in_quotes(headings[*rival]));
    }
  }

  std::vector<DataFile> read(std::string_view text) {
    TableReader reader(text, shape_.separator);
    bool is_set_apart = shape_.header.line == 0;
    for (TableRow row; reader.next(row) && files_.size() <= kMaxListLength;) {
      if (row.is_unclosed) bad_input("{}:{}: a quote is never closed", origin_, row.line);
      if (row.line <= shape_.header.line) continue;
      if (row.cells.empty()) is_set_apart = true;
      if (is_decoration(row) || row.cells == shape_.header.cells) continue;
      if (is_set_apart && is_prose(row) && !is_numeric(row.cells.back())) continue;
      is_set_apart = !add(row);
    }
    return std::move(files_);
  }

 private:
  /// False for a row of totals.
  bool add(const TableRow& row) {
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

  std::string name_in(const TableRow& row) const {
    if (!shape_.columns.name) return fmt::format("s{}", files_.size());
    std::string_view name = row.cell(*shape_.columns.name);
    // Where `lockstep count` may have written the row, spaces belong to the name.
    if (!is_ours_ || trimmed(row.cell(1)) != row.cell(1)) name = trimmed(name);
    // The mark that keeps a spreadsheet from running a name as a formula.
    if (name.starts_with('\'') && name.find_first_of("=+-@\t\r'", 1) == 1) name.remove_prefix(1);
    return std::string(name);
  }

  Count count_in(const TableRow& row, std::size_t column, std::string_view what, Count max) const {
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

std::vector<DataFile> parse_table_manifest(std::string_view text, std::string_view origin) {
  return Table(find_shape(text, origin), origin).read(text);
}

}  // namespace lockstep
