#include "reports/html/page.hpp"

#include "reports/html/assets.hpp"
#include "reports/html/parts.hpp"

namespace lockstep {
namespace {

constexpr const char* kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>lockstep {0}</title>
<style>
{1}</style>
</head>
<body class="lockstep-page">
<main class="lockstep">
<p class="brand"><b>lockstep</b> {0}</p>
{2}</main>
</body>
</html>
)";

}  // namespace

Markup report_body(const Report& report) {
  return report.html ? Markup{report.html()} : text_html(report.text());
}

std::string html_page(const Markup& body, std::string_view verb) {
  Markup styles;
  for (const EmbeddedFile& file : page_assets()) styles.html += file.text;
  return markup(kPage, verb, styles, body).html;
}

}  // namespace lockstep
