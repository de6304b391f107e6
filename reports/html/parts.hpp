// The parts that pages are made of. Each is empty if it has nothing to say.
#pragma once

#include <vector>

#include "reports/html/markup.hpp"
#include "reports/messages/assumptions.hpp"
#include "sim/explore/advise/hints.hpp"
#include "sim/model/findings/judgement.hpp"

namespace lockstep::reports {

/// A word with the colour and the sign of a verdict.
Markup badge(Verdict tone, std::string_view word);

/// The top of a page, from a headline such as "UNSAFE: the job hangs".
Markup banner(Verdict tone, std::string_view headline);

Markup section(std::string_view title, const Markup& content);

/// A sentence of ours, in which backticks mark code.
Markup prose(std::string_view text);

struct Tile {
  std::string value;
  std::string label;
};

/// A row of large numbers.
Markup tiles(const std::vector<Tile>& each);

Markup table_html(const std::vector<std::string>& heads,
                  const std::vector<std::vector<Markup>>& rows);

/// Text in columns or with lines of its own, kept as it is.
Markup preformatted(std::string_view text);

/// One click selects all of it. Empty if it is too long to paste.
Markup command_html(std::string_view command);

Markup findings_html(const Judgement& judgement, const Scenario& scenario);
Markup assumptions_html(const Assumptions& assumed);
Markup hints_html(const Scenario& scenario, const explore::Hints& hints);

/// Sections from the paragraphs of a text report.
Markup paragraphs_html(std::string_view text);

/// A whole text report, whose first line is its headline.
Markup text_html(std::string_view text);

}  // namespace lockstep::reports
