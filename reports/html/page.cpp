#include "reports/html/page.hpp"

#include "reports/html/assets.hpp"
#include "reports/html/parts.hpp"

namespace lockstep::reports {
namespace {

constexpr const char* kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src {3}">
<title>lockstep {0}</title>
<style>
{1}</style>
</head>
<body class="lockstep-page">
<main class="lockstep">
<p class="brand"><b>lockstep</b> {0}</p>
{2}</main>
{4}</body>
</html>
)";

Markup assets(std::string_view extension) {
  Markup all;
  for (const EmbeddedFile& file : page_assets()) {
    if (file.name.ends_with(extension)) all.html += file.text;
  }
  return all;
}

}  // namespace

Markup report_body(const Report& report) {
  return report.html ? Markup{report.html()} : text_html(report.text());
}

std::string html_page(const Markup& body, std::string_view verb) {
  // Quotes in users' text are escaped, so only our own markup can match these attributes.
  const bool scripted = body.html.find("data-phrases=\"") != std::string::npos ||
                        body.html.find("data-sortable=\"") != std::string::npos;
  return markup(kPage, verb, assets(".css"), body, Markup{scripted ? "'unsafe-inline'" : "'none'"},
                scripted ? markup("<script>\n{}</script>\n", assets(".js")) : Markup{})
      .html;
}

}  // namespace lockstep::reports
