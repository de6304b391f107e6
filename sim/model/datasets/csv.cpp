#include "sim/model/datasets/csv.hpp"

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/model/datasets/csv_parser.hpp"

namespace lockstep::inline model {
namespace {

/// Returns the separator that the first row uses outside quotes. Throws if that is ambiguous.
char first_row_separator(std::string_view head, char usual) {
  constexpr std::string_view kSeparators = ",\t;|";
  std::string found;
  bool in_quotes = false;
  head.remove_prefix(std::min(head.find_first_not_of(" \r\n"), head.size()));
  for (const char letter : head) {
    if (letter == '"') in_quotes = !in_quotes;
    if (in_quotes) continue;
    if (letter == '\n' || letter == '\r') break;
    if (kSeparators.find(letter) != kSeparators.npos && found.find(letter) == found.npos)
      found += letter;
  }
  if (found.empty() || (usual == '\t' && found.find(usual) != found.npos)) return usual;
  if (found.size() == 1) return found[0];
  const auto shown = [](char letter) {
    return letter == '\t' ? "tab" : fmt::format("'{}'", letter);
  };
  bad_input("the first row has two possible separators, {} and {}; name one with --csv-separator",
            shown(found[0]), shown(found[1]));
}

class RowCounter {
 public:
  void add(const CsvRow& row) {
    constexpr Count kRowsSampled = 16;
    if (row.cells.empty()) return;
    if (rows == 0) first_ = row;
    if (rows > 0 && rows <= kRowsSampled) wide_rows_lead_ += filled_cells(row) > 1 ? 1 : -1;
    last_width_ = row.cells.size();
    ++rows;
  }

  /// Rejects a title line, since a loader may skip it, count it or fail, depending on its settings.
  void refuse_title() const {
    if (filled_cells(first_) != 1 || wide_rows_lead_ <= 0) return;
    bad_input("line {}, {}, has one field where the rows have several; remove it if it is a title",
              first_.line, in_quotes(first_.cells[0]));
  }

  void refuse_short_last_row() const {
    if (last_width_ >= first_.cells.size()) return;
    bad_input(
        "the file looks truncated: its last row has {} of {} fields and no line break; add one "
        "if the row is whole",
        last_width_, first_.cells.size());
  }

  Count rows = 0;  ///< Includes the header, if there is one.

 private:
  static std::size_t filled_cells(const CsvRow& row) {
    std::size_t width = row.cells.size();
    while (width > 0 && trimmed(row.cells[width - 1]).empty()) --width;
    return width;
  }

  CsvRow first_;
  Count wide_rows_lead_ = 0;
  std::size_t last_width_ = 0;
};

}  // namespace

Count csv_rows(ByteStream& text, char usual, const ReadOptions& options) {
  const std::string_view head = text.peek();
  std::optional<char> separator = options.csv_separator;
  // Excel may write a first line that names the separator.
  if (head.starts_with("sep=") && head.find_first_of("\r\n") == 5) {
    separator = separator.value_or(head[4]);
    text.drop(5);
  }
  RowCounter counter;
  CsvParser parser(separator ? *separator : first_row_separator(head, usual),
                   [&](const CsvRow& row) { counter.add(row); });
  while (!text.peek().empty()) parser.add(text.read());
  const Count ended_rows = counter.rows;
  if (!parser.finish())
    bad_input("the file is truncated or damaged: a quote in line {} is never closed",
              parser.line());
  if (options.csv_header) counter.refuse_title();
  if (counter.rows > ended_rows) counter.refuse_short_last_row();
  return std::max<Count>(counter.rows - (options.csv_header ? 1 : 0), 0);
}

}  // namespace lockstep::inline model
