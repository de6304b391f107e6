// The lines of a script at which a finding's ranks stand.
#pragma once

#include <string>

#include "reports/html/markup.hpp"
#include "sim/model/findings/finding.hpp"

namespace lockstep::reports {

/// Each begins with a blank line, unless the finding has no sites. They read the script's files.
std::string sites_text(const Finding& finding);
Markup sites_html(const Finding& finding);

}  // namespace lockstep::reports
