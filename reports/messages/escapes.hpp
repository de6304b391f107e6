// Users' text stays text, wherever it is put.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::reports {

/// For XML and HTML, in content or a quoted attribute. Line breaks are kept.
std::string markup_text(std::string_view text);

/// A line of CSV. A cell that a spreadsheet would run as a formula gets a ' before it.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace lockstep::reports
