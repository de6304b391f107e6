#include "reports/verbs/sites.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "reports/html/parts.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

std::string source_line(const Site& site) {
  std::error_code missing;
  if (site.line == 0 || !std::filesystem::is_regular_file(site.file, missing)) return "";
  std::ifstream file(site.file);
  std::string line;
  for (Count read = 0; read < site.line && std::getline(file, line); ++read) continue;
  return file ? shortened(printable(trimmed(line)), 92) : "";
}

/// "rank 1: all_reduce at train.py:12, behind `rank == 0`".
std::string site_words(const Site& site) {
  std::string words = site.ranks.empty() ? "" : rank_words(site.ranks) + ": ";
  words += printable(site.operation);
  if (site.line > 0) words += fmt::format(" at {}:{}", printable(site.file), site.line);
  if (!site.guard.empty())
    words += fmt::format(", behind `{}`", shortened(printable(site.guard), 80));
  return words;
}

}  // namespace

std::string sites_text(const Finding& finding) {
  std::string text = finding.sites.empty() ? "" : "\n";
  for (const Site& site : finding.sites) {
    text += fmt::format("  {}\n", site_words(site));
    if (const std::string code = source_line(site); !code.empty())
      text += fmt::format("      {}\n", code);
  }
  return text;
}

Markup sites_html(const Finding& finding) {
  Markup items;
  for (const Site& site : finding.sites) {
    const std::string code = source_line(site);
    items += markup("<li>{}{}</li>", prose(site_words(site)),
                    code.empty() ? Markup() : markup("<pre><code>{}</code></pre>", code));
  }
  return items.empty() ? items : markup("<ul class=\"sites\">{}</ul>", items);
}

}  // namespace lockstep::reports
