// Helps to choose among the shapes of a sweep: the frontier of cost, and a table of the points.
#pragma once

#include <string>
#include <vector>

#include "reports/html/markup.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::reports {

/// Whether the points are ways to run one job. Points with other data or restarts are not.
bool compares_shapes(const explore::Sweep& sweep);

/// The frontier's points, the quickest first.
std::vector<explore::Point> by_time(const explore::Frontier& frontier);

std::string frontier_text(const explore::Sweep& sweep, const explore::Frontier& frontier);

Markup shapes_figure(const explore::Sweep& sweep, const explore::SweepResult& result);

}  // namespace lockstep::reports
