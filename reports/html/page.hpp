// A page is one self-contained HTML file, which loads nothing else.
#pragma once

#include "reports/html/markup.hpp"
#include "reports/report.hpp"

namespace lockstep::reports {

/// The body is the report's own HTML or, if it has none, its text converted to HTML.
Markup report_body(const Report& report);

/// The page's styles apply only inside the report, so a notebook can show it in a cell.
std::string html_page(const Markup& body, std::string_view verb);

inline std::string html_page(const Report& report, std::string_view verb) {
  return html_page(report_body(report), verb);
}

}  // namespace lockstep::reports
