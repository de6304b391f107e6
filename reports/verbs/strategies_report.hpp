#pragma once

#include "reports/report.hpp"

namespace lockstep::reports {

/// The report lists each strategy, its variants, and the library call and version that it models.
Report strategies_report();

}  // namespace lockstep::reports
