#pragma once

#include "reports/report.hpp"

namespace lockstep::reports {

/// Each strategy, its variants, and the library call and version that it stands for.
Report strategies_report();

}  // namespace lockstep::reports
