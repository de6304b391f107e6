#pragma once

#include "reports/report.hpp"

namespace lockstep {

std::string junit_xml(std::string_view suite, const std::vector<Case>& cases);

}  // namespace lockstep
