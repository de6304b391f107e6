#pragma once

#include "reports/report.hpp"
#include "sim/explore/advise/hints.hpp"
#include "sim/referee/observed_loader.hpp"

namespace lockstep::reports {

/// Python's check_loader and check_resume return this report.
Report observed_report(const referee::ObservedResult& observed, const explore::Hints& hints);

}  // namespace lockstep::reports
