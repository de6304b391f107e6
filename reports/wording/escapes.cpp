#include "reports/wording/escapes.hpp"

#include "sim/support/text.hpp"

namespace lockstep {
namespace {

std::string csv_cell(const std::string& text) {
  const bool guarded = text.find_first_of("=+-@\t\r'") == 0;
  std::string cell = guarded ? "'" + text : text;
  if (cell.find_first_of(",;\"\t\r\n") == cell.npos) return cell;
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

}  // namespace lockstep
