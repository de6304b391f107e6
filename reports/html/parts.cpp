#include "reports/html/parts.hpp"

#include "reports/messages/findings.hpp"
#include "reports/messages/fixes.hpp"
#include "reports/messages/orders.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

Markup finding_card(Verdict tone, std::string_view level, std::string_view id,
                    std::string_view message, const Markup& more = {}) {
  return markup("<div class=\"finding {}\"><p>{} <code>{}</code></p><p>{}</p>{}</div>\n",
                name_of(tone), badge(tone, level), id, shortened(message, 4000), more);
}

}  // namespace

Markup badge(Verdict tone, std::string_view word) {
  return markup(R"(<span class="badge {}">{}</span>)", name_of(tone), word);
}

Markup banner(Verdict tone, std::string_view headline) {
  const std::size_t word_end = headline.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ ");
  const bool has_word = word_end != headline.npos && word_end > 1 &&
                        (headline[word_end] == ':' || headline[word_end] == ',');
  if (!has_word) return markup("<header><h1>{}</h1></header>\n", shortened(headline, 400));
  const std::string rest = shortened(headline.substr(std::min(word_end + 2, headline.size())), 400);
  if (headline.starts_with("ALLOWED")) tone = Verdict::unknown;
  const bool begins_with_id = rest.find('-') < rest.find(' ');
  return markup("<header class=\"{}\"><h1>{}{}</h1></header>\n", name_of(tone),
                badge(tone, headline.substr(0, word_end)),
                begins_with_id ? rest : capitalised(rest));
}

Markup section(std::string_view title, const Markup& content) {
  if (content.empty()) return {};
  return markup("<section><h2>{}</h2>\n{}</section>\n", title, content);
}

Markup prose(std::string_view text) {
  Markup html;
  bool is_code = false;
  for (const std::string_view part : split(text, '`')) {
    html += markup(is_code ? "<code>{}</code>" : "{}", part);
    is_code = !is_code;
  }
  return html;
}

Markup tiles(const std::vector<Tile>& each) {
  Markup items;
  for (const auto& [value, label] : each) items += markup("<li><b>{}</b> {}</li>", value, label);
  return markup("<ul class=\"tiles\">{}</ul>\n", items);
}

Markup table_html(const std::vector<std::string>& heads,
                  const std::vector<std::vector<Markup>>& rows) {
  Markup head;
  for (const std::string& name : heads) head += markup("<th>{}</th>", name);
  Markup body;
  for (const std::vector<Markup>& row : rows) {
    Markup cells;
    for (const Markup& cell : row) cells += markup("<td>{}</td>", cell);
    body += markup("<tr>{}</tr>\n", cells);
  }
  return markup("<div class=\"wide\" tabindex=\"0\"><table><tr>{}</tr>\n{}</table></div>\n", head,
                body);
}

Markup preformatted(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\n');
  if (first == text.npos) return {};
  return markup("<pre tabindex=\"0\">{}</pre>\n",
                text.substr(first, text.find_last_not_of('\n') + 1 - first));
}

Markup command_html(std::string_view command) {
  constexpr std::size_t kLongestCommand = 20'000;
  if (command.empty() || command.size() > kLongestCommand) return {};
  return markup("<pre class=\"command\">{}</pre>\n", command);
}

Markup findings_html(const Judgement& judgement, const Scenario& scenario,
                     const std::function<Markup(const Finding&)>& more) {
  Markup items;
  for (const Finding& finding : judgement.findings) {
    items += finding_card(finding.severity == Severity::error ? Verdict::unsafe : Verdict::unknown,
                          name_of(finding.severity), name_of(finding.id),
                          message_of(finding, scenario).message, more ? more(finding) : Markup());
  }
  for (const UnknownReason unknown_reason : judgement.unknown_reasons)
    items += finding_card(Verdict::unknown, "unknown", name_of(unknown_reason),
                          message_of(unknown_reason, judgement).message);
  return judgement.orders ? items + paragraphs_html(orders_text(*judgement.orders)) : items;
}

Markup assumptions_html(const Assumptions& assumed) {
  Markup items;
  for (const auto& [topic, words] : assumed)
    items += markup("<dt>{}</dt><dd>{}</dd>", topic, words);
  return section("Assumed", markup("<dl>{}</dl>", items));
}

Markup hints_html(const Scenario& scenario, const explore::Hints& hints) {
  Markup items;
  for (const explore::Fix& hint : hints)
    items += markup("<li>{}</li>", prose(shortened(hint_words(scenario, hint), 4000)));
  return items.empty()
             ? items
             : section("Try one of these; each made this job safe", markup("<ul>{}</ul>", items));
}

}  // namespace lockstep::reports
