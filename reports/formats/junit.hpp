#pragma once

#include "reports/report.hpp"

namespace lockstep::reports {

std::string junit_xml(std::string_view suite, const std::vector<Case>& cases);

}  // namespace lockstep::reports
