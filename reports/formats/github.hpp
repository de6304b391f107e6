// What GitHub Actions reads: workflow commands on standard output, and a job summary in Markdown.
#pragma once

#include "reports/report.hpp"

namespace lockstep::reports {

/// The result has a line for each annotation. A case has an error exactly if it does not pass.
std::string github_annotations(const Case& test);

/// The summary stays under GitHub's limit of 1 MiB, and says what it left out to do so.
std::string github_summary(std::string_view headline, std::vector<Case> cases);

}  // namespace lockstep::reports
