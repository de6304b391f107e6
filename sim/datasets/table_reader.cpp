#include "sim/datasets/table_reader.hpp"

#include <algorithm>

#include "sim/support/text.hpp"

namespace lockstep {
namespace {

/// As many as a spreadsheet has. The rest are dropped, so that a line of commas cannot fill memory.
constexpr std::size_t kMaxColumns = 16'384;

}  // namespace

bool TableReader::next(TableRow& row) {
  if (text_.empty()) return false;
  row = {.line = line_};
  for (bool more = true; more;) {
    std::string cell = next_cell(row);
    if (row.cells.size() < kMaxColumns) row.cells.push_back(std::move(cell));
    more = text_.starts_with(separator_);
    text_.remove_prefix(text_.starts_with("\r\n") ? 2 : std::min<std::size_t>(text_.size(), 1));
  }
  ++line_;
  while (!row.cells.empty() && trimmed(row.cells.back()).empty()) row.cells.pop_back();
  return true;
}

std::string TableReader::next_cell(TableRow& row) {
  const std::size_t indent = std::min(text_.find_first_not_of(' '), text_.size());
  const bool is_quoted = text_.substr(indent).starts_with('"');
  if (is_quoted || separator_ == ' ') text_.remove_prefix(indent);
  std::string cell;
  // Each turn takes the text from one quote to the next; a doubled quote begins another.
  while (is_quoted && text_.starts_with('"')) {
    const std::size_t close = text_.find('"', 1);
    row.is_unclosed = close == text_.npos;
    cell += text_.substr(1, close - 1);
    text_.remove_prefix(row.is_unclosed ? text_.size() : close + 1);
    if (text_.starts_with('"')) cell += '"';
  }
  line_ += std::ranges::count(cell, '\n');
  const char ends[] = {separator_, '\r', '\n'};
  const std::string_view rest = text_.substr(0, text_.find_first_of(ends, 0, sizeof ends));
  text_.remove_prefix(rest.size());
  return cell.append(is_quoted ? trimmed(rest) : rest);
}

}  // namespace lockstep
