#include "reports/messages/escapes.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

std::string csv_cell(const std::string& text) {
  const bool guarded = std::string_view(text).substr(0, 1).find_first_of("=+-@\t\r'") == 0;
  std::string cell = guarded ? "'" + text : text;
  const auto needs_quotes = [](char c) {
    return c == ',' || c == ';' || c == '"' || c == '\t' || c == '\r' || c == '\n';
  };
  if (std::ranges::none_of(cell, needs_quotes)) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const std::string_view line : split(text, '\n')) {
    for (const char letter : printable(line)) {
      switch (letter) {
        case '&': escaped += "&amp;"; break;
        case '<': escaped += "&lt;"; break;
        case '>': escaped += "&gt;"; break;
        case '"': escaped += "&quot;"; break;
        case '\'': escaped += "&#39;"; break;
        default: escaped += letter;
      }
    }
    escaped += '\n';
  }
  escaped.pop_back();
  return escaped;
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells) line += (&cell == cells.data() ? "" : ",") + csv_cell(cell);
  return line + '\n';
}

}  // namespace lockstep::reports
