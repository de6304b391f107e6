#pragma once

#include "reports/report.hpp"
#include "sim/observed/observed_loader.hpp"

namespace lockstep {

/// For Python's check_loader and check_resume.
Report observed_report(const ObservedResult& observed);

}  // namespace lockstep
