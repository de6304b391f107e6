// These functions escape users' text, so that it is never read as markup or as a formula.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::reports {

/// The result is safe in XML or HTML content and in quoted attributes. Line breaks are kept.
std::string markup_text(std::string_view text);

/// A cell that a spreadsheet would run as a formula gets a ' before it.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace lockstep::reports
