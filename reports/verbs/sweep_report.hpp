#pragma once

#include "reports/report.hpp"
#include "sim/sweep/sweep.hpp"

namespace lockstep {

Report sweep_report(const Sweep& sweep, const SweepResult& result);

std::string sweep_text(const Sweep& sweep, const Tally& tally);

/// With heat maps, if the result has them.
std::string sweep_html(const Sweep& sweep, const SweepResult& result);

/// The command that repeats one valid point.
std::string point_command(const Sweep& sweep, Count point);

/// "world_size=4 batch_size=32".
std::string point_words(const Grid& grid, Count point);

/// For a tally that has some: how many, and the first reason.
std::string invalid_points_line(const Tally& tally);

}  // namespace lockstep
