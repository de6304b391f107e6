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

  const CsvRow& first() const { return first_; }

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

char separator_of(ByteStream& text, char usual, std::optional<char> given) {
  const std::string_view head = text.peek();
  // Excel may write a first line that names the separator.
  if (head.starts_with("sep=") && head.find_first_of("\r\n") == 5) {
    given = given.value_or(head[4]);
    text.drop(5);
  }
  return given ? *given : first_row_separator(head, usual);
}

class Csv final : public RowScanner {
 public:
  Csv(ByteStream& text, char usual, const ReadOptions& options)
      : text_(text),
        has_header_(options.csv_header),
        parser_(separator_of(text, usual, options.csv_separator),
                [this](CsvRow& row) { add(row); }) {}

  bool advance() override {
    if (const std::string_view piece = text_.read(); !piece.empty()) {
      parser_.add(piece);
      return true;
    }
    const Count ended_rows = counter_.rows;
    if (!parser_.finish())
      bad_input("the file is truncated or damaged: a quote in line {} is never closed",
                parser_.line());
    if (has_header_) counter_.refuse_title();
    if (counter_.rows > ended_rows) counter_.refuse_short_last_row();
    return false;
  }

 private:
  void add(CsvRow& row) {
    counter_.add(row);
    if (row.cells.empty() || (has_header_ && counter_.rows == 1)) return;
    ++rows;
    if (kept == nullptr) return;
    // A field that has no heading, or the same as an earlier one, is named by its number too.
    const std::vector<std::string>& headings = counter_.first().cells;
    row.cells.resize(std::max(row.cells.size(), headings.size()));
    RowFields& fields = kept->emplace_back();
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (column == names_.size()) {
        const std::string heading(has_header_ ? counter_.first().cell(column) : "");
        const bool is_own = !heading.empty() && std::ranges::count(names_, heading) == 0;
        names_.push_back(is_own ? heading : fmt::format("{}.{}", heading, column));
      }
      fields.emplace_back(names_[column], std::move(row.cells[column]));
    }
  }

  ByteStream& text_;
  bool has_header_;
  RowCounter counter_;
  std::vector<std::string> names_;
  CsvParser parser_;
};

}  // namespace

std::unique_ptr<RowScanner> scan_csv(ByteStream& text, char usual, const ReadOptions& options) {
  return std::make_unique<Csv>(text, usual, options);
}

}  // namespace lockstep::inline model
