#pragma once

#include "reports/report.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::reports {

Report sweep_report(const explore::Sweep& sweep, const explore::SweepResult& result);

std::string sweep_text(const explore::Sweep& sweep, const explore::SweepResult& result);

std::string sweep_html(const explore::Sweep& sweep, const explore::SweepResult& result);

/// Writes an object with the value of each axis.
void write_place(JsonWriter& json, const explore::Grid& grid, const explore::Place& place);

}  // namespace lockstep::reports
