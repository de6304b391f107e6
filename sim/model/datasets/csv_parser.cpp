#include "sim/model/datasets/csv_parser.hpp"

#include <csv.h>

#include <algorithm>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/base/text_file.hpp"

namespace lockstep::inline model {
namespace {

constexpr unsigned char kOptions = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL;

/// Cells beyond these are dropped, so that a line of commas cannot fill memory.
constexpr std::size_t kMaxColumns = 1 << 20;

}  // namespace

CsvParser::CsvParser(char separator, Visit visit)
    : parser_(std::make_unique<csv_parser>()), separator_(separator), visit_(std::move(visit)) {
  csv_init(parser_.get(), kOptions);
  csv_set_delim(parser_.get(), separator);
  csv_set_space_func(parser_.get(), [](unsigned char) { return 0; });  // Spaces are text.
  csv_set_blk_size(parser_.get(), 1 << 16);
}

CsvParser::~CsvParser() { csv_free(parser_.get()); }

void CsvParser::end_cell(void* text, std::size_t size, void* self) {
  CsvParser& parser = *static_cast<CsvParser*>(self);
  std::vector<std::string>& cells = parser.row_.cells;
  const std::string_view cell(static_cast<const char*>(text), size);
  parser.breaks_in_row_ += std::ranges::count(cell, '\n');
  if (std::exchange(parser.continues_cell_, false)) {
    cells.back() += cell;
  } else if (cells.size() < kMaxColumns) {
    cells.emplace_back(cell);
  }
}

void CsvParser::end_row(int line_break, void* self) {
  CsvParser& parser = *static_cast<CsvParser*>(self);
  CsvRow& row = parser.row_;
  const bool follows_return = std::exchange(parser.last_break_, line_break) == '\r';
  if (follows_return && line_break == '\n' && row.cells.empty()) return;
  if (parser.line_is_blank_) row.cells.clear();
  try {
    if (!parser.failure_) parser.visit_(row);
  } catch (...) {
    parser.failure_ = std::current_exception();
  }
  row.cells.clear();
  row.line += 1 + std::exchange(parser.breaks_in_row_, 0);
}

std::size_t CsvParser::parse(std::string_view text) {
  const std::size_t used =
      csv_parse(parser_.get(), text.data(), text.size(), end_cell, end_row, this);
  if (failure_) std::rethrow_exception(failure_);
  if (csv_error(parser_.get()) > CSV_EPARSE || csv_get_buffer_size(parser_.get()) > kMaxFileBytes)
    bad_input("a field in line {} is over the limit of 256 MiB: is a quote never closed?", line());
  return used;
}

void CsvParser::add(std::string_view text) {
  // libcsv is fed line by line, because it gives the same cell for a line of spaces and for `" "`.
  while (!text.empty()) {
    const auto is_break = [](char letter) { return letter == '\n' || letter == '\r'; };
    const std::string_view line(text.begin(), std::ranges::find_if(text, is_break));
    line_is_blank_ &= line.find_first_not_of(' ') == line.npos;
    add_line(text.substr(0, line.size() + 1));
    line_is_blank_ |= line.size() < text.size();
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

void CsvParser::add_line(std::string_view text) {
  // libcsv stops at each quote that RFC 4180 forbids. Its own lenient mode would let `"a" b` run on
  // over later rows, so both kinds are stepped over here.
  for (text.remove_prefix(parse(text)); !text.empty(); text.remove_prefix(parse(text))) {
    if (text[0] == '"') {  // As in `5" disk`.
      csv_set_opts(parser_.get(), kOptions & ~CSV_STRICT);
      text.remove_prefix(parse("\""));
      csv_set_opts(parser_.get(), kOptions);
    } else {  // The rest of `"a" b` is parsed as a field of its own, and joined on.
      parse({&separator_, 1});
      continues_cell_ = true;
    }
  }
}

bool CsvParser::finish() {
  const bool closed = csv_fini(parser_.get(), end_cell, end_row, this) == 0;
  if (failure_) std::rethrow_exception(failure_);
  return closed;
}

}  // namespace lockstep::inline model
