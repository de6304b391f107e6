#include "sim/datasets/json_lines.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/datasets/byte_masks.hpp"
#include "sim/support/error.hpp"
#include "sim/support/text.hpp"
#include "sim/support/value.hpp"

namespace lockstep {
namespace {

bool has_matching_ends(std::string_view line) {
  switch (line.front()) {
    case '{': return line.back() == '}';
    case '[': return line.back() == ']';
    case '"': return line.size() > 1 && line.back() == '"';
    default:
      return line == "null" || line == "true" || line == "false" ||
             parse_number(line).as_text() == nullptr;
  }
}

/// Follows the strings and brackets of one line.
class Nesting {
 public:
  void add(std::string_view text) {
    for (const char letter : text) {
      if (escaped_) {
        escaped_ = false;
      } else if (in_string_) {
        escaped_ = letter == '\\';
        in_string_ = letter != '"';
      } else if (letter != ' ' && letter != '\t' && letter != '\r') {
        if (depth_ <= 0) ++outermost_;
        if (letter == '{' || letter == '[') ++depth_;
        if (letter == '}' || letter == ']') --depth_;
        in_string_ = letter == '"';
      }
    }
  }

  bool has_begun() const { return outermost_ > 0; }
  bool is_one_value() const { return outermost_ == 1 && depth_ == 0 && !in_string_; }

 private:
  Count depth_ = 0;
  Count outermost_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

class Lines {
 public:
  explicit Lines(char line_break) : line_break_(line_break) {}

  void add(std::string_view text) {
    const std::size_t first_break = text.find(line_break_);
    hold(text.substr(0, first_break));
    if (first_break == text.npos) return;
    end_held_line();
    text.remove_prefix(first_break + 1);
    while (true) {
      text.remove_prefix(add_plain_lines(text));
      const std::size_t end = text.find(line_break_);
      if (end == text.npos) return hold(text);
      add_line(text.substr(0, end));
      text.remove_prefix(end + 1);
    }
  }

  /// Says whether the last row had no line break.
  bool finish() {
    if (held_.find_first_of("{[\"") != held_.npos) fold_held();
    const Count before = rows_;
    end_held_line();
    return rows_ > before;
  }

  Count rows() const { return rows_; }

 private:
  static constexpr std::size_t kMostHeld = std::size_t{4} << 20;

  /// Counts in bulk while every line break has "}" or "}\r" before it and "{" after it. Returns
  /// the length of the lines counted.
  std::size_t add_plain_lines(std::string_view text) {
    text = text.substr(0, kMaxMasks * kMaskBytes);
    if (!is_plain_ || !text.starts_with('{')) return 0;
    const std::size_t blocks = text.size() / kMaskBytes;
    mark(text, line_break_, breaks_);
    std::size_t length = 0;
    Count lines = 0;
    for (std::size_t i = 0; i < blocks && is_plain_; ++i) {
      for (Mask left = breaks_[i]; left != 0; left &= left - 1) {
        const std::size_t at = i * kMaskBytes + static_cast<std::size_t>(std::countr_zero(left));
        is_plain_ = text[length] == '{' && text[at - (text[at - 1] == '\r' ? 2 : 1)] == '}';
        if (!is_plain_) break;
        length = at + 1;
        ++lines;
      }
    }
    line_ += lines;
    rows_ += lines;
    return length;
  }

  void add_line(std::string_view line) {
    line = trimmed(line);
    if (!line.empty() && !has_matching_ends(line)) refuse();
    rows_ += line.empty() ? 0 : 1;
    ++line_;
  }

  /// Keeps the start of a line that goes on in the next piece.
  void hold(std::string_view text) {
    held_ += text;
    if (held_.size() > kMostHeld) fold_held();
  }

  void fold_held() {
    nesting_.add(held_);
    held_.clear();
  }

  void end_held_line() {
    if (nesting_.has_begun()) {
      fold_held();
      if (!std::exchange(nesting_, {}).is_one_value()) refuse();
      ++rows_;
      ++line_;
    } else {
      add_line(held_);
      held_.clear();
    }
    is_plain_ = true;
  }

  [[noreturn]] void refuse() const {
    bad_input("line {} is not one whole JSON value: the file is truncated, or is not JSON Lines",
              line_);
  }

  char line_break_;
  Count line_ = 1;
  Count rows_ = 0;
  bool is_plain_ = true;  ///< False for the rest of a piece once bulk counting fails in it.
  std::string held_;
  Nesting nesting_;
  Masks breaks_;
};

}  // namespace

Count json_lines_rows(ByteStream& text, bool may_be_document) {
  const std::string_view head = text.peek();
  const bool is_list = trimmed(head).starts_with('[');
  const bool only_returns =
      head.find('\n') == head.npos && trimmed(head).find('\r') != std::string_view::npos;
  Lines lines(only_returns ? '\r' : '\n');
  while (!text.peek().empty()) lines.add(text.read());
  const bool ends_mid_line = lines.finish();
  if (may_be_document && lines.rows() == 1 && (is_list || ends_mid_line)) {
    bad_input("this is one JSON document, not JSON Lines; if it holds row counts, use --manifest");
  }
  return lines.rows();
}

}  // namespace lockstep
