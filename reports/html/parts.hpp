#pragma once

#include <functional>
#include <vector>

#include "reports/html/markup.hpp"
#include "reports/messages/assumptions.hpp"
#include "sim/explore/advise/hints.hpp"
#include "sim/model/findings/judgement.hpp"

namespace lockstep::reports {

/// A badge shows a word with the colour and the symbol of a verdict.
Markup badge(Verdict tone, std::string_view word);

/// A banner heads the page with a headline such as "UNSAFE: the job hangs".
Markup banner(Verdict tone, std::string_view headline);

Markup section(std::string_view title, const Markup& content);

/// Backticks in `text` mark code.
Markup prose(std::string_view text);

struct Tile {
  std::string value;
  std::string label;
};

/// Tiles show a row of large numbers.
Markup tiles(const std::vector<Tile>& each);

Markup table_html(const std::vector<std::string>& heads,
                  const std::vector<std::vector<Markup>>& rows);

Markup preformatted(std::string_view text);

/// One click selects the whole command. The result is empty if the command is too long to paste.
Markup command_html(std::string_view command);

/// `more` gives what follows a finding's message in its card.
Markup findings_html(const Judgement& judgement, const Scenario& scenario,
                     const std::function<Markup(const Finding&)>& more = {});
Markup assumptions_html(const Assumptions& assumed);
Markup hints_html(const Scenario& scenario, const explore::Hints& hints);

/// This function converts the paragraphs of a text report to HTML.
Markup paragraphs_html(std::string_view text);

/// This function converts a whole text report, whose first line becomes the banner.
Markup text_html(std::string_view text);

}  // namespace lockstep::reports
