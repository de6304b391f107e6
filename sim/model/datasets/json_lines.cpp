#include "sim/model/datasets/json_lines.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "sim/base/text.hpp"
#include "sim/base/value.hpp"

namespace lockstep::inline model {
namespace {

/// The scanner's state within the current line.
struct Line {
  Count depth = 0;
  Count values = 0;  ///< The objects, lists and strings at its top level.
  bool in_string = false;
  bool escaped = false;
};

bool is_scalar(std::string_view text) {
  return text == "null" || text == "true" || text == "false" ||
         parse_number(text).as_text() == nullptr;
}

class LineCounter {
 public:
  void add(std::string_view text) {
    Line line = line_;  // A copy stays in registers.
    for (const char letter : text) {
      if (letter == '\n' || letter == '\r') {
        end_line(std::exchange(line, {}), letter);
      } else if (line.in_string) {
        line.in_string = letter != '"' || line.escaped;
        line.escaped = letter == '\\' && !line.escaped;
      } else if (letter == '"' || letter == '{' || letter == '[') {
        if (line.depth == 0) ++line.values;
        line.in_string = letter == '"';
        if (!line.in_string) ++line.depth;
      } else if (line.depth > 0) {
        if (letter == '}' || letter == ']') --line.depth;
      } else {
        add_outside(letter);
      }
    }
    line_ = line;
  }

  /// Returns whether the last row had no line break.
  bool finish() {
    const Count before = rows_;
    end_line(line_, '\n');
    return rows_ > before;
  }

  Count rows() const { return rows_; }

 private:
  void add_outside(char letter) {
    constexpr std::size_t kLongestScalar = 1024;
    const bool is_space = letter == ' ' || letter == '\t';
    if (is_space && (outside_.empty() || outside_.back() == ' ')) return;
    if (outside_.size() < kLongestScalar) outside_ += is_space ? ' ' : letter;
  }

  void end_line(const Line& line, char line_break) {
    const std::string_view rest = trimmed(outside_);
    const bool is_blank = line.values == 0 && rest.empty();
    if (line.depth > 0 || line.in_string ||
        (!rest.empty() && (line.values > 0 || !is_scalar(rest)))) {
      const std::string message = fmt::format(
          "line {} is not one whole JSON value: the file is truncated, or is not JSON Lines",
          number_);
      if (rows_ == 0) throw JsonDocumentError(message);
      throw InputError(message);
    }
    if (line.values > 1) {
      bad_input("line {} holds {} JSON values, which loaders count differently; give each a line",
                number_, line.values);
    }
    rows_ += is_blank ? 0 : 1;
    number_ += is_blank && last_break_ == '\r' && line_break == '\n' ? 0 : 1;
    last_break_ = line_break;
    outside_.clear();
  }

  Line line_;
  std::string outside_;  ///< What the line has outside its objects, lists and strings.
  char last_break_ = '\n';
  Count number_ = 1;
  Count rows_ = 0;
};

class JsonLines final : public RowScanner {
 public:
  JsonLines(ByteStream& text, bool may_be_document)
      : text_(text),
        is_list_(trimmed(text.peek()).starts_with('[')),
        may_be_document_(may_be_document) {}

  bool advance() override {
    const std::string_view piece = text_.read();
    piece.empty() ? finish() : lines_.add(piece);
    rows = lines_.rows();
    if (kept != nullptr) keep_lines(piece.empty() ? "\n" : piece);
    return !piece.empty();
  }

 private:
  void finish() {
    const bool ends_mid_line = lines_.finish();
    if (lines_.rows() == 1 && (is_list_ || (may_be_document_ && ends_mid_line))) {
      throw JsonDocumentError(
          "this is one JSON document, not JSON Lines; if it holds row counts, use --manifest");
    }
  }

  void keep_lines(std::string_view piece) {
    while (true) {
      const auto end =
          std::ranges::find_if(piece, [](char each) { return each == '\n' || each == '\r'; });
      line_.append(piece.begin(), end);
      if (end == piece.end()) return;
      if (!trimmed(line_).empty()) kept->emplace_back().emplace_back("", std::move(line_));
      line_.clear();
      piece = {end + 1, piece.end()};
    }
  }

  ByteStream& text_;
  bool is_list_;
  bool may_be_document_;
  LineCounter lines_;
  std::string line_;
};

}  // namespace

std::unique_ptr<RowScanner> scan_json_lines(ByteStream& text, bool may_be_document) {
  return std::make_unique<JsonLines>(text, may_be_document);
}

}  // namespace lockstep::inline model
