#pragma once

#include "reports/html/markup.hpp"
#include "sim/referee/script_result.hpp"

namespace lockstep::reports {

/// A lane for each rank, with the batches that it used in each pass and the place where it stops.
Markup script_figure(const referee::ScriptResult& result);

}  // namespace lockstep::reports
