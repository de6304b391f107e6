#include "reports/html/parts.hpp"

namespace lockstep::reports {
namespace {

Verdict tone_of(std::string_view headline) {
  const auto begins = [&](std::string_view word) { return headline.starts_with(word); };
  if (begins("SAFE") || begins("PASSED")) return Verdict::safe;
  return begins("UNSAFE") || begins("FAILED") || begins("BAD") ? Verdict::unsafe : Verdict::unknown;
}

/// An unindented line becomes the title of the indented lines under it.
Markup paragraph_html(std::string_view lines) {
  const std::size_t line_end = lines.find('\n');
  if (lines.starts_with(' ')) return preformatted(lines);
  if (line_end >= lines.size() - 1) return markup("<p>{}</p>\n", lines);
  if (lines[line_end + 1] != ' ') return preformatted(lines);
  return section(lines.substr(0, line_end), preformatted(lines.substr(line_end)));
}

}  // namespace

Markup paragraphs_html(std::string_view text) {
  constexpr std::size_t kMostBytes = 40'000;
  const std::string kept = shortened(text, kMostBytes);
  Markup html;
  for (std::size_t at = kept.find_first_not_of('\n'); at != kept.npos;) {
    const std::size_t end = kept.find("\n\n", at);
    html += paragraph_html(std::string_view(kept).substr(at, end - at));
    at = kept.find_first_not_of('\n', end);
  }
  return html;
}

Markup text_html(std::string_view text) {
  const std::string_view headline = text.substr(0, text.find('\n'));
  return banner(tone_of(headline), headline) + paragraphs_html(text.substr(headline.size()));
}

}  // namespace lockstep::reports
